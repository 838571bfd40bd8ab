/* A model of how holes are offered and claimed in regions/holes.c, with the same names. One step is one
 * access to memory. A hole has one byte, and the offer bits of both regions lie in one word.
 *
 * Checked: no hole is taken twice; the count of offered bytes never falls below zero; and in the end every
 * hole is either taken or on offer. A sweeper offers the regions while two mutators claim them. */
#define REGIONS 2
#define HOLES 2
#define CLAIMS 2

#define offer_bit (1 << owner)

byte offer_bits;
short offered_bytes;
byte bytes[REGIONS], next_word[REGIONS];
bool is_taken[REGIONS * HOLES];

inline publish() {
    if
#ifndef WITHOUT_PUBLISHING_ATOMICALLY
    :: bytes[owner] -> offer_bits = offer_bits | offer_bit
#else
    :: bytes[owner] -> seen = offer_bits; offer_bits = seen | offer_bit
#endif
    :: else
    fi
}

inline try_to_claim() {
#ifndef WITHOUT_CLAIMING_ATOMICALLY
    atomic { seen = offer_bits; offer_bits = seen & ~offer_bit }
#else
    seen = offer_bits;
    offer_bits = offer_bits & ~offer_bit
#endif
}

inline holes_take_next() {
    from = next_word[owner];
    next_word[owner] = from + 1;
    atomic { assert(from < HOLES && !is_taken[owner * HOLES + from]); is_taken[owner * HOLES + from] = true }
}

inline holes_end_claim() {
#ifdef WITHOUT_PUBLISHING_LAST
    publish();
#endif
    bytes[owner]--;
    atomic { offered_bytes--; assert(offered_bytes >= 0) }
#ifndef WITHOUT_PUBLISHING_LAST
    publish()
#endif
}

proctype sweeper() {
    byte owner, seen;

    for (owner : 0 .. REGIONS - 1) { /* holes_offer_mapped */
        bytes[owner] = HOLES;
#ifndef WITHOUT_COUNTING_BEFORE_PUBLISHING
        offered_bytes = offered_bytes + HOLES;
        publish()
#else
        publish();
        offered_bytes = offered_bytes + HOLES
#endif
    }
}

proctype mutator() {
    byte claim, owner, seen, from;

    for (claim : 1 .. CLAIMS) {
        select(owner : 0 .. REGIONS - 1); /* the search may have seen an offer that is gone by now */
        try_to_claim();
        if
        :: seen & offer_bit -> holes_take_next(); holes_end_claim()
        :: else
        fi
    }
}

init {
    byte owner;

    atomic { run sweeper(); run mutator(); run mutator() }
    _nr_pr == 1;
    for (owner : 0 .. REGIONS - 1) {
        assert(bytes[owner] == HOLES - next_word[owner]);
        assert((bytes[owner] != 0) == ((offer_bits & offer_bit) != 0))
    }
    assert(offered_bytes == bytes[0] + bytes[1])
}
