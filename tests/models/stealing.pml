/* A model of how a traversal ends in base/stealing.c, with the same names. One step is one section under the
 * pool's lock, or one look without it. Entries are only counted, and a packet holds one.
 *
 * Checked: no worker is told that the traversal is over while work remains, unless it was cancelled; and
 * every worker gets to its end, whether the others join early, late or never. */
#define WORKERS 3
#define ROOT_JOBS 2
#define CHILDREN 4

byte shared; /* packets in the pool */
byte busy = 1; /* pool_open */
bool finished, cancelled;

byte jobs_left = ROOT_JOBS; /* the job_tickets' counter */
byte children_left = CHILDREN;
byte unscanned; /* wherever they are */

inline pool_join() {
    atomic {
        if
        :: finished -> goto done
#ifndef WITHOUT_COUNTING_A_JOINER
        :: else -> busy++
#else
        :: else -> uncounted = true
#endif
        fi
    }
}

inline stack_steal_or_finish() {
    was_busy = !uncounted;
    uncounted = false;
    do
    :: atomic {
#ifndef WITHOUT_LOOKING_IN_THE_POOL_BEFORE_FINISHING
            taken = !finished && shared;
#else
            taken = !finished && shared && busy > was_busy;
#endif
            shared = shared - taken;
#ifndef WITHOUT_TAKING_AND_COUNTING_IN_ONE_SECTION
            busy = busy - was_busy + taken;
#else
            busy = busy - was_busy;
            finished = finished || (busy == 0 && !taken)
        }
        atomic {
            busy = busy + taken;
#endif
            finished = finished || busy == 0
        }
        if
        :: taken -> depth = 1; break
        :: else
        fi;
#ifndef WITHOUT_WATCHING_FOR_THE_END
        shared || finished;
#else
        shared || cancelled;
#endif
        if
        :: finished -> assert(cancelled || (unscanned == 0 && jobs_left == 0)); goto done
        :: else
        fi;
#ifndef WITHOUT_COUNTING_IDLENESS_ONCE
        was_busy = 0
#endif
    od
}

active [WORKERS] proctype worker() {
    byte depth;
    bit was_busy, taken, uncounted;

    if
    :: _pid == 0
    :: _pid != 0 -> pool_join()
    :: _pid != 0 -> goto done
    fi;

    do
    :: atomic { jobs_left -> jobs_left--; depth++; unscanned++ }
    :: else -> break
    od;

    do
    :: atomic { depth && children_left -> children_left--; depth++; unscanned++ } /* stack_push */
    :: atomic { depth -> depth--; unscanned-- }
    :: atomic { depth -> depth--; shared++ } /* stack_spill */
    :: atomic { depth == 0 && shared -> shared--; depth = 1 } /* stack_steal */
    :: atomic { depth -> finished = true; cancelled = true } goto done /* pool_cancel */
    :: depth == 0 -> stack_steal_or_finish()
    od;
done:
    skip
}
