# The numbers that the library shares with the back ends and the reports. Package ir
# says what each means, and a test holds the two lists together.

# Roles, for __enter.
const _TRIES = 0;
const _TAKES = 1;
const _GIVES = 2;
const _PUTS = 3;
const _GETS = 4;
const _LOOKS = 5;
const _SPENDS = 6;
const _BRANCHES = 7;

# Manners, for __acts.
const _PUSHES = 1;
const _POPS = 2;
const _ADDS = 4;
const _PICKS = 8;
const _DRAINS = 16;
const _GLANCES = 32;
const _FILLS = 64;
const _CONSUMES = 128;
const _DOUBTS = 256;
const _FOLDS = 512;
const _INBOUND = 1024;
const _ENDED = 2048;
const _WAITS = 4096;
const _DEFERS = 8192;
const _ONE_AHEAD = 16384;

# Orders of a queue, from __order_of.
const _FIRST_IN = 0;
const _ANY_ORDER = 1;
const _UNWATCHED = 2;
const _WHEN_CLOSED = 3;

# Classes of fault; see package sched.
const _NET = 1;
const _PARTITION = 2;
const _DISK = 4;
const _CANCEL = 8;
const _ANY_FAULT = 15;

# Orders, for __leave.
const _RELAXED = 0;
const _ACQUIRE = 1;
const _RELEASE = 2;
const _ACQUIRE_RELEASE = 3;

# Marks.
const _SHARED = 1;
const _EXCLUSIVE = 2;
const _WAITING_WRITER = 4;
const _PASSED = 8;
const _PARKED = 32;
const _JOINING = 64;

# The calls in a recorded history, and their endings; see package sched/rt/history.
const _SEND = 0;
const _TRY_SEND = 1;
const _RECEIVE = 2;
const _TRY_RECEIVE = 3;
const _RECEIVE_FOR = 4;
const _CLOSE = 5;

const _REFUSED = 0;
const _ACCEPTED = 1;
const _RECEIVED = 2;
const _WAS_CLOSED = 3;
const _WAS_EMPTY = 4;
const _DONE = 5;
const _WITHDRAWN = 6;

_role(waits: bool): int { return waits ? _TAKES : _TRIES; }
_acquire_if(acquires: bool): int { return acquires ? _ACQUIRE : _RELAXED; }
