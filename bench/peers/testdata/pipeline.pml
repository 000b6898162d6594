/* A source feeds K items to N workers, which pass them on to the main thread.
 * That takes half of them and cancels; every send is in a select with the cancel.
 * A select is one step here, where Pepper's looks at one arm at a time. */
#ifndef N
#define N 2
#endif
#ifndef K
#define K 4
#endif

chan items = [2] of { byte };
chan results = [2] of { byte };
byte cancels;
bit closed;

active proctype source() {
    byte item = 1;
    do
    :: atomic { item <= K && nfull(items) -> items!item; item++ }
    :: atomic { item <= K && cancels > 0 -> cancels--; break }
    :: item > K -> break
    od;
    atomic { closed = 1; item = 0 }
}

active [N] proctype work() {
    byte item;
    do
    :: items?item;
       if
       :: atomic { nfull(results) -> results!2 * item; item = 0 }
       :: atomic { cancels > 0 -> cancels--; item = 0; break }
       fi
    :: closed && empty(items) -> break
    od
}

active proctype main_thread() {
    byte i, value;
    short sum;
    do
    :: d_step { i < K / 2 && nempty(results) -> results?value; sum = sum + value; value = 0; i++ }
    :: atomic { i == K / 2 -> assert(sum >= K / 2 * (K / 2 + 1)); sum = 0; i = 0; break }
    od;
    do
    :: atomic { i <= N -> cancels++; i++ }
    :: i > N -> break
    od
}
