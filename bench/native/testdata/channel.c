#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 64, SENDS = 1, RECEIVES = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER, emptied = PTHREAD_COND_INITIALIZER;
static long values[CAPACITY];
static unsigned head, count;
static atomic_long total;
static int rounds;

static void send(long value) {
    pthread_mutex_lock(&lock);
    while (count == CAPACITY) pthread_cond_wait(&emptied, &lock);
    values[(head + count++) % CAPACITY] = value;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&filled);
}

static long receive(void) {
    pthread_mutex_lock(&lock);
    while (count == 0) pthread_cond_wait(&filled, &lock);
    long value = values[head++ % CAPACITY];
    count--;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&emptied);
    return value;
}

static void *transfer(void *role) {
    long sum = 0;
    for (int i = 0; i < rounds; i++) {
        if ((long)role & SENDS) send(i);
        if ((long)role & RECEIVES) sum += receive();
    }
    total += sum;
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int pairs = atoi(argv[1]), started = pairs == 0 ? 1 : 2 * pairs;
    rounds = atoi(argv[2]);
    pthread_t threads[started];
    for (int i = 0; i < started; i++) {
        long role = pairs == 0 ? SENDS | RECEIVES : i % 2 == 0 ? SENDS : RECEIVES;
        pthread_create(&threads[i], NULL, transfer, (void *)role);
    }
    for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
    printf("%ld\n", (long)total);
}
