// Targets for the tracer's tests. The argument picks one of the functions that
// main lists. A comment of the form "at NAME" marks a line for the tests.
#define _GNU_SOURCE
#include <errno.h>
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

static void init_inheriting(pthread_mutex_t *mutex) {
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(mutex, &attributes);
}

// count: a lock that counts and times its own futex calls.

atomic_int counted;
static atomic_long waits, immediate, timeouts, total;

static void counted_wait(int expected, long limit) {
	long start = now(), end = start + limit;
	struct timespec deadline = {end / 1000000000, end % 1000000000};
	long failed = syscall(SYS_futex, &counted, FUTEX_WAIT_BITSET_PRIVATE, expected, limit ? &deadline : NULL, NULL, FUTEX_BITSET_MATCH_ANY);
	if (failed && errno == EAGAIN) {
		immediate++;
		return;
	}
	timeouts += failed && errno == ETIMEDOUT;
	total += now() - start;
	waits++;
}

static void *take_counted(void *unused) {
	for (int i = 0; i < 50; i++) {
		while (atomic_exchange(&counted, 2))
			counted_wait(2, 0);
		usleep(2000);
		counted = 0;
		syscall(SYS_futex, &counted, FUTEX_WAKE_PRIVATE, 1);
		usleep(100);
	}
	return unused;
}

static void count(void) {
	pthread_t threads[4];
	for (int i = 0; i < 4; i++)
		threads[i] = spawn(take_counted, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < 7; i++)
		counted_wait(1, 0);
	for (int i = 0; i < 3; i++)
		counted_wait(0, 10000000);
	printf("%ld %ld %ld %ld\n", waits, total, timeouts, immediate);
}

// kinds: main waits for each kind of object, for long enough to be sure to sleep.

pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, inheriting, gate = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
sem_t permits;
static atomic_int holding;

static void linger(void) {
	holding = 1;
	usleep(60000);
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
	usleep(60000);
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
	} targets[] = {{"count", count}, {"kinds", kinds}, {"deadlock", deadlock}, {"churn", churn}, {"endless", endless}};
	for (size_t i = 0; argc == 2 && i < sizeof targets / sizeof *targets; i++) {
		if (!strcmp(argv[1], targets[i].name)) {
			targets[i].run();
			return 0;
		}
	}
	return 2;
}
