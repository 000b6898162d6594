# The running program.

export * from "command";
export * from "paths";
export * from "signals";

export arguments(): String[] { return __arguments(); }
export exit(code: int) { __exit(code); }
export id(): int { return __process_id(); }

[__Intrinsic] __process_id(): int {}
