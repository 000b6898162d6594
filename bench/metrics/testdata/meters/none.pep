type Mark = bool;
begin(): Mark { return false; }
record(worker: int, began: Mark, odd: bool) {}
report() {}
