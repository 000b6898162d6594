// A library for "plugins" in pthreads.c. LOCK and CALLER are defined apart for each copy.
#include <pthread.h>

static pthread_mutex_t LOCK = PTHREAD_MUTEX_INITIALIZER;

static __attribute__((noinline)) void CALLER(void (*contend)(pthread_mutex_t *)) {
	for (int i = 0; i < 3; i++)
		contend(&LOCK);
}

void run(void (*contend)(pthread_mutex_t *)) { CALLER(contend); }
