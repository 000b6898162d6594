# Atomics, threads, tasks and the ways in which they wait for each other.

export * from "atomic";
export * from "thread";
export * from "thread_local";
export * from "mutex";
export * from "channel";
export * from "select";
export * from "rwlock";
export * from "counting";
export * from "once";
export * from "runtime";
export * from "task";
export * from "alarm";
