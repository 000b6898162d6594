# Atomics, threads and the ways in which threads wait for each other.

export * from "atomic";
export * from "thread";
export * from "thread_local";
export * from "mutex";
export * from "channel";
export * from "select";
export * from "rwlock";
export * from "counting";
export * from "once";
