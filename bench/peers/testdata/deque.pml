/* A work-stealing deque: the owner pushes K jobs and takes from the bottom,
 * while N thieves each try K times to steal from the top. */
#ifndef N
#define N 2
#endif
#ifndef K
#define K 3
#endif

byte slots[K], top, finished;
short bottom, done;

active [N] proctype thief() {
    byte attempt, first, job;
    short sum;
again:
    first = top;
    atomic {
        if
        :: first >= bottom -> first = 0; goto next
        :: else
        fi
    }
    job = slots[first];
    atomic {
        if
        :: top == first -> top++; sum = sum + job
        :: else
        fi;
        first = 0; job = 0;
next:
        attempt++;
        if
        :: attempt < K -> goto again
        :: else -> done = done + sum; sum = 0; finished++
        fi
    }
end:
    false
}

active proctype owner() {
    byte job;
    short last, first, sum;
    do
    :: d_step { job < K -> slots[job] = job + 1; job++ }; bottom++
    :: job == K -> break
    od;
take:
    atomic { bottom--; last = bottom };
    atomic {
        first = top;
        if
        :: first < last -> sum = sum + slots[last]; first = 0; last = 0; goto take
        :: else
        fi
    }
    d_step {
        job = 0;
        if
        :: first == last && top == first -> top++; job = slots[last]; sum = sum + job
        :: else
        fi;
        first = 0; last = 0
    }
    atomic {
        bottom++;
        if
        :: job != 0 -> job = 0; goto take
        :: else
        fi
    }
    d_step { finished == N -> assert(2 * (sum + done) == K * (K + 1)) }
}
