# Facts about the machine.

export * from "time";
