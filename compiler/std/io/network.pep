# The network of a simulated run: loopback TCP with the behaviour of Linux, and
# no delay. One cell lists who listens, and each connection is a cell of its own.
#
# Tasks that wait at a client's end are in the connection's queue 0, and those at
# an accepted end in queue 1. Those that wait to accept are in the network's queue 0.

const _CONNECTION_CAPACITY: ulong = 1048576;

# Each kind takes the lowest free port from here on.
const _FIRST_LISTENER_PORT = 32768;
const _FIRST_CLIENT_PORT = 49152;

# What a connection knows of one of its two ends.
struct _Side {
    var unread: __text;
    var ended: bool;  # the other end sends no more
    var broken: bool; # this end has been told that its bytes are not wanted
    var reset: bool;  # and the next call that has nothing else to give says so
    var closed: bool;
    var traffic: _Traffic; # only in the loose build

    has_unread(): bool {
        if (__loose()) { return _has_unread(this); } else { return __text_size(unread) > 0; }
    }

    failure(otherwise: long): long {
        if (!reset) { return otherwise; }
        reset = false;
        return _RESET;
    }
}

struct _Connection {
    var client: _Side = _Side();
    var server: _Side = _Side();
    var is_unix: bool; # so a write to a closed end fails at once
    var parked: _Parked = _new_parked();

    # Only faults set these; see network_faults.pep.
    var small: bool;
    var silence: _Silence;

    var capacity: ulong { get { return small ? _SMALL_CAPACITY : _CONNECTION_CAPACITY; } }

    side(accepted: bool): _Side { return accepted ? server : client; }

    # Where what an end sends goes.
    far_from(accepted: bool): _Side { return silence === __null ? side(!accepted) : silence.side(!accepted); }

    # Part of an action on the connection's own cell.
    tell(cell: __cell<_Connection>, accepted: bool): _Letter { return _signal(cell, parked, accepted as int, true); }
}

# One end of a connection, or a listener, which has only its local address.
[Value]
struct _Endpoint {
    var connection: __cell<_Connection>;
    var accepted: bool;
    var datagrams: bool; # it is a UDP socket, with only a local address
    var local: SocketAddress;
    var peer: SocketAddress;

    # Bytes that have left the cell, and that a short read kept back. Choosing
    # after the action keeps the choice out of a waiting reader's state.
    var held: __text;

    shut_down(): long {
        var broken = false;
        var woken: _Letter;
        {
            var both = __enter(connection);
            broken = both.side(accepted).broken;
            both.far_from(accepted).ended = true;
            woken = both.tell(connection, !accepted);
        }
        __leave(connection, 3);
        _wake_later(woken);
        return broken ? _NOT_CONNECTED : 0;
    }

    # Closing with bytes unread resets the connection.
    hang_up(abort: bool) {
        var last = false;
        var woken: _Letter;
        {
            var both = __enter(connection, _or_branches(_LOOKS));
            var (own, other) = (both.side(accepted), both.far_from(accepted));
            last = both.side(!accepted).closed;
            if ((own.has_unread() || abort || __text_size(held) > 0) && !last && !own.broken) {
                other.broken = true;
                other.reset = !other.ended;
            }
            other.ended = true;
            own.unread = "";
            own.closed = true;
            own.ended = true;
            own.broken = false;
            own.reset = false;
            woken = both.tell(connection, !accepted);
        }
        __leave(connection, 3);
        _wake_later(woken);
        if (last && _tells_clients_apart()) { _release_port(accepted ? peer._port : local._port); }
    }
}

# The three calls that can wait, for _when_ready. Each gives a status, a value and
# the tasks to wake.

[Value]
struct _Reading {
    var accepted: bool;
    var max: ulong;
    var eager: bool; # the reader has bytes in hand, and only looks for more

    construct(this.accepted = false, this.max = 0, this.eager = false) {}

    is_ready(both: _Connection): bool {
        if (__loose()) { _check_plain_read(both.side(accepted)); }
        return eager || __text_size(both.side(accepted).unread) > 0 || both.side(accepted).ended;
    }

    perform(cell: __cell<_Connection>, both: _Connection): (long, __text, _Letter) {
        var own = both.side(accepted);
        var woken: _Letter;
        if (__text_size(own.unread) >= both.capacity) { woken = both.tell(cell, !accepted); }
        var bytes = _text_before(own.unread, max);
        own.unread = _text_after(own.unread, __text_size(bytes));
        return (eager || __text_size(bytes) > 0 ? 0 : own.failure(0), bytes, woken);
    }

    note(bytes: __text) {
        if (__text_size(bytes) > 0) { __note(bytes); } else { __note(eager ? _Ending.nothing : _Ending.closed); }
    }
}

[Value]
struct _Writing {
    var accepted: bool;
    var bytes: __text;
    var wary: bool; # it sends nothing, and gives 0, where small buffers would make a difference

    construct(accepted: bool, bytes: __text, wary: bool) {
        this.wary = wary;
        this.accepted = accepted;
        this.bytes = bytes;
    }

    is_ready(both: _Connection): bool {
        var other = both.far_from(accepted);
        return other.ended || __text_size(other.unread) < both.capacity;
    }

    perform(cell: __cell<_Connection>, both: _Connection): (long, bool, _Letter) {
        var (own, other) = (both.side(accepted), both.far_from(accepted));
        if (own.broken || other.ended && (!other.closed || both.is_unix)) { return (own.failure(_BROKEN_PIPE), false, __null); }
        if (wary && !both.small && __text_size(other.unread) + __text_size(bytes) > _SMALL_CAPACITY) { return (0, true, __null); }
        var sent = _text_before(bytes, both.capacity - __text_size(other.unread));
        # The first write to a closed end succeeds, and draws the reset.
        if (other.closed) { own.broken = true; } else { other.unread = __text_concat(other.unread, sent); }
        return (__text_size(sent), false, both.tell(cell, !accepted));
    }

    note(held_back: bool) {
        if (held_back) { __note(_Ending.nothing); } else { __note(bytes); }
    }
}

[Value]
struct _Accepting {
    var address: SocketAddress;

    construct(address: SocketAddress) { this.address = address; }

    is_ready(network: _Network): bool { return !network.listeners[network.index(address)].backlog.is_empty; }

    perform(cell: __cell<_Network>, network: _Network): (long, _Endpoint, _Letter) {
        return (0, network.listeners[network.index(address)].backlog.remove_at(0), __null);
    }

    note(accepted: _Endpoint) {}
}

struct _Listener {
    var address: SocketAddress;
    var backlog: _Endpoint[] = Array<_Endpoint>();

    construct(address: SocketAddress) { this.address = address; }
}

# Whether a listener at one address gets the connections to another.
_covers(bound: SocketAddress, wanted: SocketAddress): bool {
    var (own, other) = (bound._address._unmapped(), wanted._address._unmapped());
    return bound._port == wanted._port && (own == other || own.is_unspecified() && (own._v6 || !other._v6));
}

# Handing out ports makes the order of connections part of the state, so all
# clients share one port unless the program can see theirs.
_tells_clients_apart(): bool {
    if (__uses("SocketAddress.port")) {
        if (__uses("TcpStream._address")) { return true; }
    }
    return false;
}

struct _Network {
    var listeners: _Listener[] = Array<_Listener>(); # in order of port
    var clients: u16[] = Array<u16>();               # their ports, in order
    var mailboxes: _Mailbox[];                       # null until there is one
    var parked: _Parked = _new_parked();

    # Of the listener that gets the connections to an address, or else the count.
    index(address: SocketAddress): ulong {
        var at: ulong = 0;
        while (at < listeners.count && !_covers(listeners[at].address, address)) { at++; }
        return at;
    }

    # Gives the port.
    listen(address: SocketAddress): long {
        var wanted = address._port;
        if (wanted == 0) { address._port = _FIRST_LISTENER_PORT; }
        var at: ulong = 0;
        while (at < listeners.count && listeners[at].address._port <= address._port) {
            var bound = listeners[at].address;
            if (wanted == 0 && bound._port == address._port) { address._port++; }
            if (_covers(bound, address) || _covers(address, bound)) { return _ADDRESS_IN_USE; }
            at++;
        }
        listeners.insert(at, _Listener(address));
        return address._port;
    }

    # Gives the client's port.
    connect(client: _Endpoint): long {
        var at = index(client.peer);
        if (at == listeners.count) { return _REFUSED; }
        var port = _FIRST_CLIENT_PORT;
        if (_tells_clients_apart()) {
            var free: ulong = 0;
            while (free < clients.count && clients[free] == port + free) { free++; }
            port += free;
            if (port > 65535) { return _ADDRESS_NOT_AVAILABLE; }
            clients.insert(free, port);
        }
        var v6 = listeners[at].address.is_v6();
        var server = client;
        server.accepted = true;
        server.local = SocketAddress(_in_family(client.peer._address, v6), client.peer._port);
        server.peer = SocketAddress(_in_family(client.local._address, v6), port);
        listeners[at].backlog.append(server);
        return port;
    }

    release(port: u16) { clients.remove_at(clients.find(port).value()); }
}

_in_family(address: IpAddress, v6: bool): IpAddress { return v6 ? address._mapped() : address._unmapped(); }

_is_local(address: IpAddress): bool { return address._unmapped().is_loopback() || address.is_unspecified(); }

const _network = __cell_new(_Network());

_network_listen(address: SocketAddress): (long, _Endpoint) {
    var made = _Endpoint();
    if (!_is_local(address._address)) { return (_ADDRESS_NOT_AVAILABLE, made); }
    var port = __enter(_network).listen(address);
    __leave(_network, 3);
    made.local = SocketAddress(address._address, port);
    return (port, made);
}

_release_port(port: u16) {
    __enter(_network).release(port);
    __leave(_network, 3);
}

# The connections that nobody has accepted are reset.
_network_unlisten(address: SocketAddress) {
    var gone: _Listener;
    {
        var network = __enter(_network);
        gone = network.listeners.remove_at(network.index(address));
    }
    __leave(_network, 3);
    for (var pending in gone.backlog) { pending.hang_up(true); }
}

_new_connection(address: SocketAddress): _Connection {
    var made = _Connection();
    if (__uses("_listen_at")) { made.is_unix = _stands_for_path(address); }
    return made;
}

_network_connect(address: SocketAddress): (long, _Endpoint) {
    var made = _Endpoint();
    if (!_is_local(address._address)) { return (_UNREACHABLE, made); }
    var own = address._address._unmapped()._v6 ? IpAddress.loopback_v6() : _in_family(IpAddress.loopback_v4(), address.is_v6());
    made.connection = __cell_new(_new_connection(address));
    made.local._address = own;
    made.peer = address._address.is_unspecified() ? SocketAddress(own, address._port) : address;
    var port: long = 0;
    var woken: _Letter;
    {
        var network = __enter(_network);
        port = network.connect(made);
        if (port >= 0) { woken = _signal(_network, network.parked, 0, true); }
    }
    __leave(_network, 3);
    if (port < 0) { __note(_Ending.refused); }
    _wake_later(woken);
    made.local._port = port;
    return (port, made);
}

# How many of the bytes that it could give a read gives.
_short_read(bytes: __text): ulong {
    var there = __text_size(bytes);
    var choice = there < 2 ? 0 : __choose(there.min(3));
    if (choice == 0) { return there; }
    var given = choice == 1 ? 1 : there - 1;
    __note(_text_before(bytes, given));
    return given;
}
