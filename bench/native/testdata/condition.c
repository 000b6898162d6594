#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t moved = PTHREAD_COND_INITIALIZER;
static long turn;
static int count, rounds;

static void *play(void *seat) {
    long mine = (long)seat;
    for (int round = 0; round < rounds; round++, mine += count) {
        pthread_mutex_lock(&lock);
        while (turn != mine) pthread_cond_wait(&moved, &lock);
        turn++;
        pthread_cond_broadcast(&moved);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    count = atoi(argv[1]);
    rounds = atoi(argv[2]);
    pthread_t threads[count];
    for (long seat = 0; seat < count; seat++) pthread_create(&threads[seat], NULL, play, (void *)seat);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    printf("%ld\n", turn);
}
