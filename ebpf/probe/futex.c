//go:build ignore

// The kernel's half of the tracer; doc.go has the design. It reads no kernel
// structure but the saved registers, whose layout is ABI.

#include "kernel.h"

#define MAX_DEPTH 64
#define BUCKETS 256
#define CHUNK 256       // bytes of a stack that are copied at a time
#define CHUNKS 64
#define MAX_SAMPLES 32  // copies of the stack for one place where unwinding stopped

// These follow package header, to which a test holds them. Only programs from the
// first release make the call HEADER_TASK_WAITED.
enum header_layout {
	HEADER_MAGIC = 0x50455001,
	HEADER_JOIN = 4,
	HEADER_SLEEP = 5,
	HEADER_SELECT = 11,
	HEADER_TASK_WAITED = 0x50,
	HEADER_FINAL_SUM = 0x51,
	HEADER_SUM_SIZE = 2608,
};

struct header {
	__u32 word, magic, kind, holder;
	__u64 label, holder_site;
};

// A lock is all the Pepper objects of one label, or else one futex word.
struct lock {
	__u64 id;       // the address of the label, which may be 0, or of the word
	__u32 epoch;    // how often the target had called exec or mapped code
	__u32 kind;     // the header's; 0 if there is none
};

struct stats {
	__u64 waits, total_ns, max_ns, timeouts, immediate;
	__u64 pc;         // these three are those of the first wait
	__u32 op, value;
	__u64 buckets[BUCKETS];
};

enum role { ROLE_WAITER, ROLE_WAKER, ROLE_HOLDER };

// A party is a stack that waited or woke, or a site that held the lock.
struct party {
	struct lock lock;
	__u64 id; // of a stack, or the address of a site
	__u64 role;
};

struct share {
	__u64 waits, total_ns;
};

// A wait is a futex call that has not returned.
struct wait {
	struct lock lock;
	__u64 start, word, holder_site, pc;
	__u32 op, value;
};

// A word is what the threads that sleep on one address share.
struct word {
	__s64 sleepers;
	__u64 waker, woken_at;
};

struct place {
	__u64 pc, epoch;
};

enum base { BASE_SP, BASE_FP, BASE_ROOT };

// A rule finds the caller of the code at one place; see symbols.Rule.
struct rule {
	__s32 base, cfa, fp, ra;
};

enum ending {
	ENDING_WHOLE,
	ENDING_BROKEN,  // a frame pointer led nowhere
	ENDING_PARTIAL, // too deep, or the rules are not here yet
	ENDING_SAMPLE,  // the last frame has no rule; the registers and bytes go on from it
	ENDING_EXEC,    // no stack, but the start of an epoch with a new program
	ENDING_MAPPED,  // likewise with new code, from the first frame up to the second
	ENDING_SUM,     // no stack, but the bytes of the header.Sum whose address is the id
};

struct registers {
	__u64 pc, sp, fp, lr;
};

// A stack goes to user space once, when it is first seen.
struct stack {
	__u64 id;
	__u32 epoch, depth, ending, size;
	struct registers registers;
	__u64 frames[MAX_DEPTH];
};

struct sample {
	__u64 users; // a uprobe's program can be preempted by another run of itself
	struct stack stack;
	__u8 bytes[CHUNKS * CHUNK];
};

enum loss { LOSS_THREADS, LOSS_LOCKS, LOSS_PARTIES, LOSS_STACKS, LOSS_PREEMPTED, LOSS_CAUSES };

MAP(waiting, BPF_MAP_TYPE_HASH, __u32, struct wait, 32768); // by thread
MAP(diverted, BPF_MAP_TYPE_LRU_HASH, __u32, struct wait, 4096); // by thread; see leave
MAP(locks, BPF_MAP_TYPE_HASH, struct lock, struct stats, 4096);
MAP(parties, BPF_MAP_TYPE_HASH, struct party, struct share, 32768);
MAP(words, BPF_MAP_TYPE_LRU_HASH, __u64, struct word, 8192);
MAP(rules, BPF_MAP_TYPE_HASH, struct place, struct rule, 32768);
MAP(sent, BPF_MAP_TYPE_HASH, __u64, __u64, 16384); // stack ids, each with its count of samples
MAP(scratch, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, struct sample, 2); // one for each program

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4 << 20);
} stacks SEC(".maps");

// The target is named as its own PID namespace names it. Until user space has
// set these, no process matches.
volatile __u64 namespace_device, namespace_inode;
volatile __u32 target;
volatile __u32 outermost_id; // the target's in the first namespace; 0 until it is known

volatile __u64 ignored_start, ignored_end; // the code of Go's own futex calls
volatile __u32 epoch;
__u64 lost[LOSS_CAUSES];

static const struct stats no_stats;

// These put the enums among the types that bpf2go can declare.
const enum header_layout *export_layout;
const enum role *export_role;
const enum base *export_base;
const enum ending *export_ending;
const enum loss *export_loss;

// inner_thread returns the id of the running thread if it is the target's, or 0.
INLINE __u32 inner_thread(void)
{
	struct bpf_pidns_info ids;
	if (bpf_get_ns_current_pid_tgid(namespace_device, namespace_inode, &ids, sizeof ids))
		return 0;
	return ids.tgid == target ? ids.pid : 0;
}

// in_target runs for every process on the machine, so it asks inner_thread, which
// costs several times as much, only if user space could not tell the target's outermost
// id, and then only until the target has made a call.
INLINE int in_target(void)
{
	__u32 process = bpf_get_current_pid_tgid() >> 32;
	if (!outermost_id && inner_thread())
		outermost_id = process;
	return process == outermost_id;
}

INLINE void add(__u64 *counter, __u64 n) { __sync_fetch_and_add(counter, n); }

// entry returns the value of a key, which it adds if need be; null if the map is full.
INLINE void *entry(void *map, const void *key, const void *initial)
{
	void *value = bpf_map_lookup_elem(map, key);
	if (value)
		return value;
	bpf_map_update_elem(map, key, initial, BPF_NOEXIST);
	return bpf_map_lookup_elem(map, key);
}

INLINE __u64 mix(__u64 hash, __u64 n)
{
	hash = (hash ^ n) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 29;
}

// unwind follows the rules that user space has supplied. It is the twin of
// symbols.Space.Unwind, which takes over at the first place without one.
INLINE void unwind(struct stack *s, struct caller caller)
{
	struct registers *r = &s->registers;
	r->pc = saved(caller, REG_PC);
	r->sp = saved(caller, REG_SP);
	r->fp = saved(caller, REG_FP);
	r->lr = REG_LR < 0 ? 0 : saved(caller, REG_LR);
	for (int i = 0; i < MAX_DEPTH; i++) {
		s->frames[i] = r->pc;
		s->depth = i + 1;
		struct place place = {r->pc, s->epoch};
		struct rule *rule = bpf_map_lookup_elem(&rules, &place);
		s->ending = ENDING_SAMPLE;
		if (!rule)
			return;
		s->ending = ENDING_WHOLE;
		if (rule->base == BASE_ROOT)
			return;
		s->ending = ENDING_BROKEN;
		__u64 cfa = (rule->base == BASE_SP ? r->sp : r->fp) + rule->cfa;
		if (cfa < r->sp)
			return;
		if (rule->ra && bpf_probe_read_user(&r->lr, 8, (void *)(cfa + rule->ra)))
			return;
		if (rule->fp && bpf_probe_read_user(&r->fp, 8, (void *)(cfa + rule->fp)))
			return;
		r->pc = r->lr & ADDRESS_MASK;
		r->sp = cfa;
		r->lr = 0;
		if (!r->pc)
			return;
	}
	s->ending = ENDING_PARTIAL;
}

// follow_frames walks frame pointers, which Go keeps. So would bpf_get_stack, but it
// finds the end by reading address 0, and that fault costs more than the whole walk.
INLINE void follow_frames(struct stack *s, struct caller caller)
{
	struct {
		__u64 fp, pc;
	} frame = {saved(caller, REG_FP), saved(caller, REG_PC)};
	s->ending = ENDING_WHOLE;
	for (int i = 0; i < MAX_DEPTH; i++) {
		s->frames[i] = frame.pc & ADDRESS_MASK;
		s->depth = i + 1;
		if (!frame.fp || bpf_probe_read_user(&frame, sizeof frame, (void *)frame.fp))
			return;
	}
	s->ending = ENDING_PARTIAL;
}

INLINE __u32 copy_stack(struct sample *sample)
{
	__u32 size = 0;
	for (; size < sizeof sample->bytes; size += CHUNK)
		if (bpf_probe_read_user(&sample->bytes[size], CHUNK, (void *)sample->stack.registers.sp + size))
			break;
	return size;
}

// send_stack is capture, in scratch memory that no other thread is using.
INLINE __u64 send_stack(struct sample *sample, struct caller caller, int pepper)
{
	struct stack *s = &sample->stack;
	s->epoch = epoch;
	s->size = 0;
	if (pepper)
		follow_frames(s, caller);
	else
		unwind(s, caller);

	__u64 id = mix(s->epoch + 1, s->ending), zero = 0;
	for (int i = 0; i < MAX_DEPTH && i < *(volatile __u32 *)&s->depth; i++)
		id = mix(id, s->frames[i]);
	s->id = id;

	if (s->ending == ENDING_SAMPLE) {
		// Callers differ beyond this point, so each sample is a stack of its own.
		__u64 *samples = entry(&sent, &s->id, &zero);
		if (samples && *samples < MAX_SAMPLES) {
			add(samples, 1);
			s->id = mix(id, bpf_ktime_get_ns());
			s->size = copy_stack(sample);
		} else {
			s->id = mix(id, 1);
			s->ending = ENDING_PARTIAL;
		}
	}
	if (bpf_map_lookup_elem(&sent, &s->id))
		return s->id;
	__u64 size = s->size;
	long failure = bpf_map_update_elem(&sent, &s->id, &zero, BPF_NOEXIST);
	if (failure == -EEXIST)
		return s->id;
	if (!failure && size <= sizeof sample->bytes && !bpf_ringbuf_output(&stacks, s, sizeof *s + size, 0))
		return s->id;
	bpf_map_delete_elem(&sent, &s->id);
	add(&lost[LOSS_STACKS], 1);
	return 0;
}

// capture returns the id of the running thread's stack, or 0 if it is lost.
INLINE __u64 capture(struct caller caller, __u32 slot, int pepper)
{
	struct sample *sample = bpf_map_lookup_elem(&scratch, &slot);
	if (!sample)
		return 0;
	__u64 id = 0;
	add(&sample->users, 1);
	if (*(volatile __u64 *)&sample->users == 1)
		id = send_stack(sample, caller, pepper);
	else
		add(&lost[LOSS_PREEMPTED], 1);
	add(&sample->users, -1);
	return id;
}

// bucket gives eight buckets to each power of two from 1,024 ns up; see BucketStart.
INLINE __u64 bucket(__u64 ns)
{
	__u64 units = ns >> 7, shift = 0;
	for (__u64 step = 32; step; step >>= 1) {
		// By arithmetic: each branch would double the verifier's work.
		__u64 more = (7 - (units >> step)) >> 63;
		asm volatile("" : "+r"(more));
		units >>= more * step;
		shift += more * step;
	}
	return shift * 8 + units;
}

INLINE void credit(const struct lock *lock, enum role role, __u64 id, __u64 ns)
{
	struct party party = {*lock, id, role};
	struct share none = {}, *share = entry(&parties, &party, &none);
	if (!share) {
		add(&lost[LOSS_PARTIES], 1);
		return;
	}
	add(&share->waits, 1);
	add(&share->total_ns, ns);
}

// record adds a finished wait to its lock, and reports whether the thread slept.
INLINE int record(const struct wait *wait, __u64 ns, long result)
{
	struct stats *stats = entry(&locks, &wait->lock, &no_stats);
	if (!stats) {
		add(&lost[LOSS_LOCKS], 1);
		return 0;
	}
	if (!stats->pc) {
		stats->op = wait->op;
		stats->value = wait->value;
		stats->pc = wait->pc;
	}
	if (result == -EAGAIN) {
		add(&stats->immediate, 1);
		return 0;
	}
	if (result == -ETIMEDOUT)
		add(&stats->timeouts, 1);
	add(&stats->waits, 1);
	add(&stats->total_ns, ns);
	// Of two records that are set in the same nanoseconds the lesser may stay.
	// Compare-and-swap would raise the oldest kernel that we run on.
	if (ns > stats->max_ns)
		stats->max_ns = ns;
	__u64 i = bucket(ns);
	if (i >= BUCKETS)
		i = BUCKETS - 1;
	add(&stats->buckets[i], 1);
	if (wait->holder_site)
		credit(&wait->lock, ROLE_HOLDER, wait->holder_site, ns);
	return 1;
}

// identify fills in the lock of a wait from its word.
INLINE void identify(struct wait *wait)
{
	struct header h;
	wait->lock.id = wait->word;
	wait->lock.epoch = epoch;
	if (bpf_probe_read_user(&h, sizeof h, (void *)wait->word) || h.magic != HEADER_MAGIC)
		return;
	wait->lock.kind = h.kind;
	wait->holder_site = h.holder_site;
	// These have the labels of threads, which come and go without bound.
	wait->lock.id = h.kind == HEADER_JOIN || h.kind == HEADER_SLEEP || h.kind == HEADER_SELECT ? 0 : h.label;
}

INLINE int waits(__u32 op)
{
	switch (op & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return 1;
	}
	return 0;
}

INLINE void begin_wait(struct wait *wait)
{
	__u32 thread = inner_thread();
	if (!thread) // another process has been given the id of the target, which has ended
		return;
	struct word none = {}, *word = entry(&words, &wait->word, &none);
	wait->start = bpf_ktime_get_ns();
	if (bpf_map_update_elem(&waiting, &thread, wait, BPF_ANY))
		add(&lost[LOSS_THREADS], 1);
	else if (word)
		add((__u64 *)&word->sleepers, 1);
}

// send_sum copies a sum of task waits from a program that is about to end.
INLINE void send_sum(__u64 address)
{
	struct {
		struct stack stack;
		__u8 bytes[HEADER_SUM_SIZE];
	} *sum = bpf_ringbuf_reserve(&stacks, sizeof *sum, 0);
	if (!sum) {
		add(&lost[LOSS_STACKS], 1);
		return;
	}
	sum->stack.id = address;
	sum->stack.epoch = epoch;
	sum->stack.ending = ENDING_SUM;
	sum->stack.depth = 0;
	if (bpf_probe_read_user(sum->bytes, sizeof sum->bytes, (void *)address))
		bpf_ringbuf_discard(sum, 0);
	else
		bpf_ringbuf_submit(sum, 0);
}

// The arguments of a futex call.
struct call {
	__u64 word, op, value, extra;
};

// enter handles the start of one of the target's futex calls.
INLINE void enter(struct caller caller, struct call call)
{
	struct wait wait = {.pc = saved(caller, REG_PC)};
	if (ignored_start <= wait.pc && wait.pc < ignored_end)
		return;
	wait.word = call.word;
	wait.op = call.op;
	if (waits(wait.op)) {
		wait.value = call.value;
		identify(&wait);
		begin_wait(&wait);
		return;
	}

	struct word *word = 0;
	__u64 ns = 0;
	switch (wait.op & FUTEX_CMD_MASK) {
	case FUTEX_WAKE:
	case FUTEX_WAKE_BITSET:
	case FUTEX_WAKE_OP:
	case FUTEX_REQUEUE:
	case FUTEX_CMP_REQUEUE:
	case FUTEX_CMP_REQUEUE_PI:
	case FUTEX_UNLOCK_PI:
		word = bpf_map_lookup_elem(&words, &wait.word);
		if (!word || word->sleepers <= 0)
			return;
		identify(&wait);
		break;
	case HEADER_TASK_WAITED:
		identify(&wait);
		ns = call.value;
		wait.holder_site = call.extra;
		if (!wait.lock.kind || !record(&wait, ns, 0))
			return;
		break;
	case HEADER_FINAL_SUM:
		send_sum(call.word);
		return;
	default:
		return;
	}
	__u64 stack = capture(caller, 0, wait.lock.kind);
	if (word) {
		word->waker = stack;
		word->woken_at = bpf_ktime_get_ns();
	} else {
		credit(&wait.lock, ROLE_WAITER, stack, ns);
	}
}

// leave handles the end of what may be a wait.
INLINE void leave(struct caller caller, long result)
{
	__u32 thread = inner_thread();
	struct wait *found = bpf_map_lookup_elem(&waiting, &thread);
	if (!found)
		return;
	struct wait wait = *found;
	__u64 ns = bpf_ktime_get_ns() - wait.start, waker = 0;
	bpf_map_delete_elem(&waiting, &thread);
	// After these the thread sleeps on, in a call that says less: glibc answers EDEADLK
	// by waiting on a dummy word, and a timed wait that was stopped goes on in restart_syscall.
	if (result == -EDEADLK || result == -ERESTART_RESTARTBLOCK)
		bpf_map_update_elem(&diverted, &thread, &wait, BPF_ANY);

	struct word *word = bpf_map_lookup_elem(&words, &wait.word);
	if (word && word->sleepers > 0) { // it is 0 if the entry was evicted meanwhile
		add((__u64 *)&word->sleepers, -1);
		if (result == 0 && word->woken_at >= wait.start)
			waker = word->waker;
	}
	if (!record(&wait, ns, result))
		return;
	if (waker)
		credit(&wait.lock, ROLE_WAKER, waker, ns);
	// The stack is as it was at the call, and only now do we know that it is wanted.
	credit(&wait.lock, ROLE_WAITER, capture(caller, 1, wait.lock.kind), ns);
}

INLINE void enter_system_call(struct caller caller)
{
	enter(caller, (struct call){saved(caller, REG_ARG0), saved(caller, REG_ARG1), saved(caller, REG_ARG2), saved(caller, REG_ARG3)});
}

// leave_system_call handles the end of any system call of the target's. Of its
// arguments, only the first may have been overwritten.
INLINE void leave_system_call(struct caller caller, long result)
{
	if (waits(saved(caller, REG_ARG1)))
		leave(caller, result);
}

// begin_epoch tells user space that addresses may have a new meaning.
INLINE void begin_epoch(enum ending cause, __u64 start, __u64 end)
{
	__u32 now = ++epoch;
	struct stack *s = bpf_ringbuf_reserve(&stacks, sizeof *s, 0);
	if (!s)
		return; // the next stack tells the epoch too
	s->epoch = now;
	s->ending = cause;
	s->depth = s->size = 0;
	s->frames[0] = start;
	s->frames[1] = end;
	bpf_ringbuf_submit(s, 0);
}

// leave_mmap begins an epoch if a library was loaded, which may lie where another did.
INLINE void leave_mmap(struct caller caller, long result)
{
	__u64 flags = saved(caller, REG_ARG3) & (MAP_SHARED | MAP_PRIVATE | MAP_ANONYMOUS);
	if (result > 0 && saved(caller, REG_ARG2) & PROT_EXEC && flags == MAP_PRIVATE)
		begin_epoch(ENDING_MAPPED, result, result + saved(caller, REG_ARG1));
}

INLINE struct caller current_caller(void)
{
	return (struct caller){(__u64 *)bpf_task_pt_regs(bpf_get_current_task_btf()), .typed = 1};
}

// read_mark copies the arguments of one of package marks' functions.
INLINE int read_mark(struct caller caller, void *arguments, __u32 size)
{
	return !bpf_probe_read_user(arguments, size, (void *)saved(caller, REG_SP) + 8);
}

// One of these three sets is loaded.

SEC("uprobe")
int on_mark_call(__u64 *registers)
{
	struct caller caller = {registers, .typed = 1};
	struct call call;
	if (in_target() && read_mark(caller, &call, sizeof call))
		enter(caller, call);
	return 0;
}

SEC("uprobe")
int on_mark_return(__u64 *registers)
{
	struct caller caller = {registers, .typed = 1};
	long error;
	if (in_target() && read_mark(caller, &error, sizeof error))
		leave(caller, -error);
	return 0;
}

// These return 1, or else the events would be kept from anyone who is recording
// them with perf.

SEC("tracepoint/syscalls/sys_enter_futex")
int on_futex_enter(void *ctx)
{
	if (in_target())
		enter_system_call(current_caller());
	return 1;
}

SEC("tracepoint/syscalls/sys_exit_futex")
int on_futex_exit(struct syscall_exit *ctx)
{
	if (in_target())
		leave_system_call(current_caller(), ctx->result);
	return 1;
}

SEC("tracepoint/syscalls/sys_exit_mmap")
int on_mmap_exit(struct syscall_exit *ctx)
{
	if (in_target())
		leave_mmap(current_caller(), ctx->result);
	return 1;
}

SEC("raw_tracepoint/sys_enter")
int on_enter(struct bpf_raw_tracepoint_args *ctx)
{
	if (ctx->args[1] == NR_FUTEX && in_target())
		enter_system_call((struct caller){(__u64 *)ctx->args[0]});
	return 0;
}

SEC("raw_tracepoint/sys_exit")
int on_exit(struct bpf_raw_tracepoint_args *ctx)
{
	struct caller caller = {(__u64 *)ctx->args[0]};
	if (!in_target())
		return 0;
	if (saved(caller, REG_NUMBER) == NR_MMAP)
		leave_mmap(caller, ctx->args[1]);
	else
		leave_system_call(caller, ctx->args[1]);
	return 0;
}

SEC("raw_tracepoint/sched_process_exec")
int on_exec(void *ctx)
{
	if (!in_target())
		return 0;
	ignored_end = 0;
	begin_epoch(ENDING_EXEC, 0, 0);
	return 0;
}

// The kernel lends the helpers that read memory only to GPL-compatible programs.
char terms[] SEC("license") = "Dual MIT/GPL";
