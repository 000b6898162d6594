// Imitates a program from the official Pepper compiler, in all that a tracer can see:
// its symbols, its chains of calls, its futex calls and the layout of its objects.
//
// A reader contends for the RwLock config, a worker idles on the Channel jobs, and there
// are two deadlocks: on two Mutexes that no module variable refers to, and through the
// RwLock rates and the Once setup. With OTHER_LAYOUT, a Mutex has one more field.
#define _GNU_SOURCE
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// An optimiser may inline a SMALL function, which then has a frame only in DWARF, under its
// source name. It does not make tail calls, because references are released after each call.
#define SMALL(name, parameters, symbol) static void name parameters __asm__(symbol); static void name parameters
#define KEPT(name, parameters, symbol) __attribute__((noipa)) void name parameters __asm__(symbol); void name parameters

typedef atomic_uint word;
typedef struct { unsigned strong, weak; } counts;
typedef struct { counts _; atomic_ulong *data; } Atomic;
typedef struct { counts _; word *lock; void *state, *buffer; Atomic *size; } Queue;
typedef struct {
	counts _;
	word *lock;
	void *value;
#ifdef OTHER_LAYOUT
	long extra;
#endif
	Atomic *owner, *waiting;
	Queue *waiters;
} Mutex;
typedef struct { counts _; Mutex *source; _Bool locked; } Guard;
typedef struct { counts _; Mutex *mutex; word *handle; Queue *waiters; } Condition;
typedef struct { counts _; void *value; Mutex *state; Condition *readers_go, *writer_go; Atomic *writer; } RwLock;
typedef struct { counts _; Atomic *state, *runner; word *lock, *finished; } Once;
typedef struct { counts _; unsigned long capacity; word *lock, *not_empty, *not_full; void *state, *buffer; Queue *receivers, *senders; } Channel;

void *_pep_malloc(size_t size) { return calloc(1, size); }

#define NEW(type, ...) ({ type *made = _pep_malloc(sizeof *made); *made = (type){{1, 1}, __VA_ARGS__}; made; })
#define BLOCK _pep_malloc(8)

static Atomic *atomic(void) { return NEW(Atomic, BLOCK); }
static Queue *queue(void) { return NEW(Queue, BLOCK, BLOCK, BLOCK, atomic()); }
static Condition *condition(Mutex *m) { return NEW(Condition, m, BLOCK, queue()); }

static Mutex *mutex(void) {
	char *block = _pep_malloc(16);
	return NEW(Mutex, (word *)block, block + 8, .owner = atomic(), atomic(), queue());
}

static RwLock *rwlock(void) {
	Mutex *state = mutex();
	return NEW(RwLock, BLOCK, state, condition(state), condition(state), atomic());
}

SMALL(_async_sys_futex_wait, (word *w, unsigned seen), "_P__async__sys__futex__wait") { syscall(SYS_futex, w, FUTEX_WAIT_PRIVATE, seen, NULL); }

KEPT(contended, (word *w), "_P__async__lock__contended_40async_2flock") {
	while (atomic_exchange(w, 2))
		_async_sys_futex_wait(w, 2);
}

SMALL(_async_sys_mutex_lock, (word *w), "_P__async__sys__mutex__lock_40async_2flock") {
	if (!atomic_compare_exchange_strong(w, &(unsigned){0}, 1))
		contended(w);
}

static void _async_sys_mutex_unlock(word *w) {
	if (atomic_exchange(w, 0) == 2)
		syscall(SYS_futex, w, FUTEX_WAKE_PRIVATE, 1);
}

SMALL(_async_sys_condition_wait, (word *sequence, word *lock), "_P__async__sys__condition__wait_40async_2flock") {
	unsigned seen = *sequence;
	_async_sys_mutex_unlock(lock);
	_async_sys_futex_wait(sequence, seen);
	_async_sys_mutex_lock(lock);
}

static void notify(word *sequence) {
	++*sequence;
	syscall(SYS_futex, sequence, FUTEX_WAKE_PRIVATE, INT_MAX);
}

KEPT(mutex_take, (Mutex *m), "_PMutex_3cAccount_40main_3e.__lock") {
	_async_sys_mutex_lock(m->lock);
	*m->owner->data = pthread_self();
}

KEPT(mutex_lock, (Mutex *m), "_PMutex_3cAccount_40main_3e.lock") {
	Guard *guard = NEW(Guard, m);
	mutex_take(m);
	guard->locked = 1;
}

KEPT(condition_wait, (Condition *c), "_PCondition_3c__RwLockState_40async_2frwlock_3e.wait") { _async_sys_condition_wait(c->handle, c->mutex->lock); }

KEPT(read_lock, (RwLock *l), "_PRwLock_3cConfig_3e.__lock__read") {
	_async_sys_mutex_lock(l->state->lock);
	while (*l->writer->data)
		condition_wait(l->readers_go);
	_async_sys_mutex_unlock(l->state->lock);
}

static void set_writer(RwLock *l, unsigned long id) {
	_async_sys_mutex_lock(l->state->lock);
	*l->writer->data = id;
	notify(l->readers_go->handle);
	_async_sys_mutex_unlock(l->state->lock);
}

KEPT(receive, (Channel *c), "_PChannel_3cint_3e.receive") {
	_async_sys_mutex_lock(c->lock);
	_async_sys_condition_wait(c->not_empty, c->lock);
	_async_sys_mutex_unlock(c->lock);
}

KEPT(once_call, (Once *o, void (*body)(void)), "Once.call") {
	_async_sys_mutex_lock(o->lock);
	while (*o->state->data)
		_async_sys_condition_wait(o->finished, o->lock);
	*o->state->data = 1;
	*o->runner->data = pthread_self();
	_async_sys_mutex_unlock(o->lock);
	body();
}

#ifdef TASKS
KEPT(fiber_main, (void), "_P__async__fiber__main_40async_2ftask") {}
#endif

// The program.

RwLock *config __asm__("_Pconfig_40main"), *rates __asm__("_Prates");
Once *setup __asm__("setup");
Channel *jobs __asm__("_Pjobs_40main");
static pthread_barrier_t pair, ring;

KEPT(transfer, (Mutex *from, Mutex *to), "_Ptransfer_40main") {
	mutex_lock(from);
	pthread_barrier_wait(&pair);
	mutex_lock(to);
}

KEPT(load_rates, (void), "_Pload__rates") {
	pthread_barrier_wait(&ring);
	read_lock(rates);
}

static void *run(void *argument) {
	static const char *names[] = {"reader", "worker", "deposit", "withdraw", "loader", "updater"};
	long role = ((long *)argument)[0];
	Mutex **accounts = ((Mutex ***)argument)[1];
	pthread_setname_np(pthread_self(), names[role]);
	for (;; usleep(1000)) {
		switch (role) {
		case 0:
			read_lock(config);
			break;
		case 1:
			receive(jobs);
			break;
		case 2:
		case 3:
			transfer(accounts[role - 2], accounts[3 - role]);
			break;
		case 4:
			once_call(setup, load_rates);
			break;
		default:
			set_writer(rates, pthread_self());
			pthread_barrier_wait(&ring);
			once_call(setup, abort);
		}
	}
}

int main(void) {
	config = rwlock();
	rates = rwlock();
	setup = NEW(Once, atomic(), atomic(), BLOCK, BLOCK);
	jobs = NEW(Channel, 0, BLOCK, BLOCK, BLOCK, BLOCK, BLOCK, queue(), queue());
	pthread_barrier_init(&pair, NULL, 2);
	pthread_barrier_init(&ring, NULL, 2);
	Mutex *accounts[] = {mutex(), mutex()};
	long arguments[6][2];
	for (long i = 0; i < 6; i++) {
		arguments[i][0] = i;
		arguments[i][1] = (long)accounts;
		pthread_create(&(pthread_t){0}, NULL, run, arguments[i]);
	}
	for (;; usleep(2000)) {
		set_writer(config, pthread_self());
		usleep(10000);
		set_writer(config, 0);
		notify(jobs->not_empty);
	}
}
