# The running program.

export arguments(): String[] { return __arguments(); }
export exit(code: int) { __exit(code); }
