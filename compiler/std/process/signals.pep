# Signals, as values on a channel. A simulated run gets none.

import async;

[__Intrinsic] __signal_watch(number: int) {}
[__Intrinsic] __signal_next(): int {}
[__Intrinsic] __signal_raise(number: int) {}

export enum Signal { Interrupt, Terminate, Hangup }

const _signal_listeners = async.Mutex<(Signal, async.Channel<Signal>)[]>(Array<(Signal, async.Channel<Signal>)>());

[__Assumes("no signal arrives")]
export signals(wanted: Signal[]): async.Channel<Signal> {
    var channel = async.Channel<Signal>();
    if (__simulated() || wanted.is_empty) { return channel; }
    with (var listeners = _signal_listeners.lock()) {
        if (listeners.is_empty) { async.Thread.spawn(() => _relay_signals(), "signals"); }
        for (var signal in wanted) {
            listeners.append((signal, channel));
            __signal_watch(_signal_number(signal));
        }
    }
    return channel;
}

_signal_number(signal: Signal): int { return match (signal) { Hangup => 1, Interrupt => 2, Terminate => 15 }; }

# A signal that no open channel wants has its usual effect.
_relay_signals() {
    while (true) {
        var (number, taken) = (__signal_next(), false);
        with (var listeners = _signal_listeners.lock()) {
            for (var (signal, channel) in listeners) {
                if (_signal_number(signal) == number && channel.send(signal)) { taken = true; }
            }
        }
        if (!taken) { __signal_raise(number); }
    }
}
