# Files, standard streams and sockets.
#
# Each public type has two implementations under it, and __simulated picks one.
# On OS threads it is the system's own calls. Under a deterministic scheduler it
# is disk.pep and network.pep, which keep everything in the kernel's cells, so the
# checker and a built program that replays its schedule run the same code.
#
# Below the public types, a result is a long: a count or a handle, or else the
# negative of an error's code.

export * from "error";
export * from "stream";
export * from "memory";
export * from "path";
export * from "metadata";
export * from "directory";
export * from "file";
export * from "glob";
export * from "address";
export * from "tcp";
export * from "udp";
export * from "unix";
export * from "unix_datagram";
