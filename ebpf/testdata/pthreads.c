// Targets for the tracer's tests. The argument picks one of the functions that
// main lists. A comment of the form "at NAME" marks a line for the tests.
//
// Nothing here depends on timing. A thread that is to make another wait sees it
// asleep before it lets go, and the process lasts until its input ends.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static long now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000 + t.tv_nsec;
}

static pthread_t spawn(void *(*body)(void *), void *argument) {
	pthread_t thread;
	pthread_create(&thread, NULL, body, argument);
	return thread;
}

// asleep reports whether a thread sleeps in a futex call. One that has been woken does not.
static int asleep(const char *thread) {
	char path[64], call[16] = "";
	snprintf(path, sizeof path, "/proc/%s/syscall", thread);
	int file = open(path, O_RDONLY);
	int found = read(file, call, sizeof call - 1) > 0 && atoi(call) == SYS_futex;
	close(file);
	return found;
}

static void await_main(void) {
	while (!asleep("self"))
		usleep(100);
}

static void init_inheriting(pthread_mutex_t *mutex) {
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(mutex, &attributes);
}

// count: a lock that counts its own futex calls, and bounds their time. The most
// is measured around each call, and the least while its thread is seen asleep.

enum { TAKERS = 4 };

static struct taker {
	char name[32]; // under /proc
	atomic_long calls;
} takers[TAKERS];

atomic_int counted;
static atomic_long waits, immediate, timeouts, least, most;
static int rounds;

static void counted_wait(int expected, long limit) {
	long start = now(), end = start + limit;
	struct timespec deadline = {end / 1000000000, end % 1000000000};
	long failed = syscall(SYS_futex, &counted, FUTEX_WAIT_BITSET_PRIVATE, expected, limit ? &deadline : NULL, NULL, FUTEX_BITSET_MATCH_ANY);
	if (failed && errno == EAGAIN) {
		immediate++;
		return;
	}
	timeouts += failed && errno == ETIMEDOUT;
	most += now() - start;
	waits++;
}

// sleeps_in returns the number of the call that a taker sleeps in, or 0.
static long sleeps_in(struct taker *taker) {
	long call = taker->calls;
	return call && asleep(taker->name) && call == taker->calls ? call : 0;
}

static void hold_counted(void) {
	long calls[TAKERS];
	usleep(200); // for the last holder to come back
	for (int i = 0; i < TAKERS; i++)
		calls[i] = sleeps_in(&takers[i]);
	long start = now();
	usleep(20000);
	long held = now() - start;
	for (int i = 0; i < TAKERS; i++)
		least += calls[i] && calls[i] == sleeps_in(&takers[i]) ? held : 0;
}

static void *take_counted(void *argument) {
	struct taker *self = argument;
	snprintf(self->name, sizeof self->name, "self/task/%d", gettid());
	for (int i = 0; i < rounds; i++) {
		while (atomic_exchange(&counted, 2)) {
			self->calls++;
			counted_wait(2, 0);
		}
		hold_counted();
		counted = 0;
		syscall(SYS_futex, &counted, FUTEX_WAKE_PRIVATE, 1);
		usleep(100);
	}
	return NULL;
}

static void count_rounds(int n) {
	pthread_t threads[TAKERS];
	rounds = n;
	counted = 2; // so that each is sure to wait
	for (int i = 0; i < TAKERS; i++)
		threads[i] = spawn(take_counted, &takers[i]);
	for (int i = 0; i < TAKERS; i++)
		while (!sleeps_in(&takers[i]))
			usleep(100);
	counted = 0;
	syscall(SYS_futex, &counted, FUTEX_WAKE_PRIVATE, 1);
	for (int i = 0; i < TAKERS; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < 7; i++)
		counted_wait(1, 0);
	for (int i = 0; i < 3; i++)
		counted_wait(0, 100000);
	printf("%ld %ld %ld %ld %ld\n", waits, least, most, timeouts, immediate);
}

static void count(void) { count_rounds(8); }

// The probe has room to copy the stack of each of so few calls, so that all are
// whole however late the tracer reads them.
static void count_briefly(void) { count_rounds(1); }

// kinds: main waits for each kind of object.

pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, inheriting, gate = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
sem_t permits;
static atomic_int holding;

static void linger(void) {
	holding = 1;
	await_main();
	usleep(20000);
}

static NOINLINE void *hold(void *mutex) {
	pthread_mutex_lock(mutex);
	linger();
	pthread_mutex_unlock(mutex); // at unlock
	return NULL;
}

static void *hold_table(void *unused) {
	pthread_rwlock_wrlock(&table);
	linger();
	pthread_rwlock_unlock(&table);
	return unused;
}

static void *notify(void *unused) {
	linger();
	sem_post(&permits);
	linger();
	pthread_mutex_lock(&gate);
	holding = 2;
	pthread_mutex_unlock(&gate);
	pthread_cond_signal(&changed);
	await_main();
	return unused;
}

static pthread_t spawn_holder(void *(*body)(void *), void *argument) {
	holding = 0;
	pthread_t thread = spawn(body, argument);
	while (!holding)
		usleep(100);
	return thread;
}

static inline __attribute__((always_inline)) void enter(pthread_mutex_t *mutex) {
	pthread_mutex_lock(mutex); // at lock
}

static NOINLINE void contend(pthread_mutex_t *mutex) {
	pthread_t holder = spawn_holder(hold, mutex);
	enter(mutex); // at enter
	pthread_mutex_unlock(mutex);
	pthread_join(holder, NULL);
}

static void kinds(void) {
	init_inheriting(&inheriting);
	sem_init(&permits, 0, 0);
	for (int i = 0; i < 4; i++) // the later ones are unwound in the kernel
		contend(&plain); // at contend
	contend(&inheriting);

	pthread_t thread = spawn_holder(hold_table, NULL);
	pthread_rwlock_rdlock(&table);
	pthread_join(thread, NULL);

	thread = spawn_holder(notify, NULL);
	sem_wait(&permits);
	pthread_mutex_lock(&gate);
	while (holding != 2)
		pthread_cond_wait(&changed, &gate);
	pthread_join(thread, NULL);
}

// deadlock: two threads cross over, and main waits for one of them.

static pthread_barrier_t both;

static void *cross(void *first) {
	pthread_setname_np(pthread_self(), first == &plain ? "left" : "right");
	pthread_mutex_lock(first);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(first == &plain ? &inheriting : &plain); // at cross
	abort();
}

static void deadlock(void) {
	init_inheriting(&inheriting);
	pthread_barrier_init(&both, NULL, 2);
	spawn(cross, &plain);
	pthread_join(spawn(cross, &inheriting), NULL);
}

// rwlock: one thread has table for writing and wants plain, and another the reverse.

static void *write_then_lock(void *unused) {
	pthread_setname_np(pthread_self(), "left");
	pthread_rwlock_wrlock(&table);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&plain);
	abort();
}

static void lock_then(int (*enter_table)(pthread_rwlock_t *)) {
	pthread_barrier_init(&both, NULL, 2);
	pthread_mutex_lock(&plain);
	spawn(write_then_lock, NULL);
	pthread_barrier_wait(&both);
	enter_table(&table);
	abort();
}

static void rwlock_write(void) { lock_then(pthread_rwlock_wrlock); }
static void rwlock_read(void) { lock_then(pthread_rwlock_rdlock); }

// refused: as deadlock, but both mutexes inherit, so the kernel refuses the last call.

static void refused(void) {
	init_inheriting(&plain);
	deadlock();
}

// join: main joins a thread that wants its mutex.

static void *lock_plain(void *unused) {
	pthread_setname_np(pthread_self(), "left");
	pthread_mutex_lock(&plain);
	return unused;
}

static void join(void) {
	pthread_mutex_lock(&plain);
	pthread_join(spawn(lock_plain, NULL), NULL);
}

// new-join: a thread waits as pthread_join does from glibc 2.43 on, for a state and not
// for an id. That state here equals its own id, as 2 does in a container.

NOINLINE void new_pthread_join(void) {
	static int state;
	state = gettid();
	syscall(SYS_futex, &state, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, state, NULL, NULL, FUTEX_BITSET_MATCH_ANY);
	abort();
}

// timed: one thread waits for a mutex with a limit, one for a semaphore on its own
// stack, and main sleeps.

static void *lock_for_an_hour(void *unused) {
	pthread_mutex_timedlock(&plain, &(struct timespec){time(NULL) + 3600, 0});
	abort();
}

static void *await_own(void *unused) {
	sem_t own;
	sem_init(&own, 0, 0);
	sem_wait(&own);
	abort();
}

static void timed(void) {
	pthread_mutex_lock(&plain);
	spawn(lock_for_an_hour, NULL);
	spawn(await_own, NULL);
	nanosleep(&(struct timespec){3600, 0}, NULL);
}

// plugins: runs each library that the input names, and unloads it before the next.

static void plugins(void) {
	for (char path[4096]; scanf("%4095s", path) == 1; fflush(stdout)) {
		static void *library;
		if (library)
			dlclose(library);
		library = dlopen(path, RTLD_NOW);
		void (*run)(void (*)(pthread_mutex_t *)) = dlsym(library, "run");
		run(contend);
		printf("%p\n", run);
	}
}

// These have the names that matter of Python's runtime, and of Tokio's.
pthread_mutex_t _PyRuntime = PTHREAD_MUTEX_INITIALIZER;
static void python(void) { contend(&_PyRuntime); }

#ifdef TOKIO
void _ZN5tokio7runtime4park17h0123456789abcdefE(void) {}
#endif

// churn: more futex words than the tracer has room for.

static void churn(void) {
	static int words[5000];
	for (int i = 0; i < 5000; i++)
		syscall(SYS_futex, &words[i], FUTEX_WAIT_PRIVATE, 1, NULL);
}

// endless: contends until it is killed.

static void endless(void) {
	for (;;)
		contend(&plain);
}

int main(int argc, char **argv) {
	static const struct {
		const char *name;
		void (*run)(void);
	} targets[] = {
		{"count", count}, {"count-briefly", count_briefly}, {"kinds", kinds}, {"deadlock", deadlock}, {"churn", churn}, {"endless", endless},
		{"rwlock-write", rwlock_write}, {"rwlock-read", rwlock_read}, {"refused", refused}, {"join", join}, {"new-join", new_pthread_join},
		{"timed", timed}, {"plugins", plugins}, {"python", python},
	};
	for (size_t i = 0; argc == 2 && i < sizeof targets / sizeof *targets; i++) {
		if (!strcmp(argv[1], targets[i].name)) {
			targets[i].run();
			fflush(stdout);
			return getchar() != EOF;
		}
	}
	return 2;
}
