# Facts about the machine.

export * from "time";
export * from "system_time";
export * from "environment";
export * from "machine";
