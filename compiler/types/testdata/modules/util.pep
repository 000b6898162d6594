export twice(n: int): int { return n * 2; }
