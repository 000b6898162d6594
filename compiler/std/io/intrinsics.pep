# What the back ends provide for I/O (see outside.go in package ir).

[__Intrinsic] __temp_folder(): __text {}

[__Intrinsic] __given_input(start: ulong, max: ulong): __text {}
[__Intrinsic] __given_path(path: __text): __text {}
[__Intrinsic] __given_kind(path: __text): long {}
[__Intrinsic] __given_file(path: __text): __text {}

[__Intrinsic] __file_open(path: __text, flags: int): long {}
[__Intrinsic] __file_read(handle: long, buffer: __buffer<byte>, max: ulong): long {}
[__Intrinsic] __file_write(handle: long, text: __text): long {}
[__Intrinsic] __file_sync(handle: long): long {}
[__Intrinsic] __file_close(handle: long): long {}
[__Intrinsic] __file_rename(old: __text, new_path: __text): long {}
[__Intrinsic] __file_remove(path: __text): long {}
[__Intrinsic] __file_exists(path: __text): bool {}
[__Intrinsic] __file_seek(handle: long, offset: long, origin: int): long {}
[__Intrinsic] __file_resize(handle: long, size: ulong): long {}
[__Intrinsic] __file_status(handle: long, path: __text, follow: bool, answer: __buffer<byte>): long {}
[__Intrinsic] __file_lock(handle: long, kind: int, waits: bool): long {}
[__Intrinsic] __file_stamp(handle: long, path: __text, stamp: int, value: long): long {}
[__Intrinsic] __link_create(target: __text, path: __text): long {}
[__Intrinsic] __link_read(path: __text, answer: __buffer<byte>): long {}
[__Intrinsic] __folder_enter(path: __text): long {}
[__Intrinsic] __path_resolve(path: __text, answer: __buffer<byte>): long {}
[__Intrinsic] __folder_create(path: __text, mode: int): long {}
[__Intrinsic] __folder_remove(path: __text): long {}
[__Intrinsic] __folder_list(path: __text, answer: __buffer<byte>): long {}

[__Intrinsic] __socket_listen(address: __text): long {}
[__Intrinsic] __socket_accept(handle: long): long {}
[__Intrinsic] __socket_connect(address: __text): long {}
[__Intrinsic] __socket_connected(handle: long): long {}
[__Intrinsic] __socket_read(handle: long, buffer: __buffer<byte>, max: ulong): long {}
[__Intrinsic] __socket_write(handle: long, text: __text): long {}
[__Intrinsic] __socket_shutdown(handle: long): long {}
[__Intrinsic] __socket_no_delay(handle: long, enabled: bool): long {}
[__Intrinsic] __socket_address(handle: long, peer: bool): __text {}
[__Intrinsic] __socket_close(handle: long): long {}
[__Intrinsic] __socket_wait(handle: long, writing: bool, milliseconds: ulong): bool {}
[__Intrinsic] __poller_watch(handle: long, old: long, poller: long, ready: shared (bool, bool) => void): long {}
[__Intrinsic] __resolve_host(name: __text): __text {}

[__Intrinsic] __datagram_bind(address: __text): long {}
[__Intrinsic] __datagram_connect(handle: long, address: __text): long {}
[__Intrinsic] __datagram_send(handle: long, text: __text, address: __text): long {}
[__Intrinsic] __datagram_receive(handle: long, buffer: __buffer<byte>, max: ulong): long {}
[__Intrinsic] __datagram_pair(): long {}
