/* N clients each look up K keys in a two-entry cache under a reader/writer lock
 * that prefers writers. A miss takes the write lock and replaces the older entry. */
#ifndef N
#define N 2
#endif
#ifndef K
#define K 3
#endif
#define KEYS 3

byte newer, older, readers, waiting;

#define KEY ((_pid + i) % KEYS + 1)

active [N] proctype client() {
    byte i;
    bit hit;
end:
    do
    :: d_step { i < K && waiting == 0 -> readers++; hit = (newer == KEY || older == KEY) };
       atomic {
           readers--;
           if
           :: hit -> hit = 0; i++; goto end
           :: else
           fi
       }
       waiting++;
       d_step {
           readers == 0 -> waiting--;
           if
           :: newer != KEY && older != KEY -> older = newer; newer = KEY
           :: else
           fi;
           assert(newer != older);
           i++
       }
    od
}
