/* extended.md: "No silent way back", within "Recognition", "Pairing" and "Reattaching" of partners.md. */

/* A no ends the command, as a crash does, so only the yes needs a step. */
inline compare_words() {
    exchange(verdict)
}

/* The calm has no command that is meant to fail. */
inline refuse() {
    assert(!is_calm);
    goto stopped
}

inline decide_purpose() {
    if
    :: purpose == undecided && !is_calm -> purpose = to_sync
    :: purpose == undecided -> purpose = to_open
    :: else
    fi
}

inline list_links() {
    set = 0;
    for (i : 0 .. LINKS - 1) {
        set = set | disk[me].links[i]
    }
    skip
}

/* A weaker classical connection goes on only if a shared link's partner has a record of 0, as after reattaching. */
inline guard_classical() {
    decide_purpose();
    d_step { find_lowest_record(shared); may_go_on = best == RELEASE_1 && purpose == to_open }
    if
#ifndef BROKEN_FORMER_PARTNER   /* every weaker classical connection ends */
    :: may_go_on -> may_go_on = false; assert(is_new)
#endif
    :: else -> refuse()
    fi
}

/* A higher record that nobody was asked about outlasts the merge, and ends the meeting. */
inline record_new_machine() {
    find_unasked_record();
    must_leave = protection < best && !is_weaker;
    record_our_link(shared);
    if
    :: is_weaker -> accept_protection()
    :: else
    fi;
    skip
}

inline recognise() {
    d_step { list_links(); shared = set }
    send(proofs, shared, 0);
    receive(proofs, theirs, _);
    d_step {
        shared = shared & theirs;
        find_record(shared);
        is_weaker = protection < best;
        find_partner(shared);
        met = best;
        is_new = !(shared & only(our_link)) || disk[me].needs_words || (shared & ~disk[me].links[met])
    }
    if
    :: shared == 0 -> refuse()
    :: is_weaker && protection == RELEASE_1 -> guard_classical()
    :: else
    fi;

    /* `weaker` travels with the greeting that it precedes. Release 1 is not told. */
    says_weaker = is_weaker && protection != RELEASE_1;
    send(greeting, is_new, says_weaker);
    says_weaker = false;
    receive(greeting, theirs, is_theirs_weaker);
    is_new = is_new || theirs;
    is_weaker = is_weaker || is_theirs_weaker;
    theirs = 0;
    is_theirs_weaker = false;
    if
    :: is_weaker -> decide_purpose()
    :: else
    fi;
    if
#ifndef BROKEN_DOWNGRADE   /* a sync goes on, with nobody to ask */
    :: is_weaker && purpose == to_sync -> refuse()
#endif
    :: !is_weaker && !is_new
    :: else ->
        /* The words and the question about less protection write nothing, so one exchange stands for both.
           On a classical connection only the side that finds it weaker asks. */
        compare_words();
        has_agreed = is_weaker && purpose == to_open
    fi;

    if
    :: is_new ->
        exchange(introduction);
        install(record_new_machine());
        exchange(stored)
    :: !is_new && is_weaker -> install(accept_protection())
    :: else -> install(disk[me].record[met] = protection)
    fi;
    install(disk[me].links[met] = only(our_link); shared = 0; is_new = false; is_weaker = false; has_agreed = false);
    if
#ifndef BROKEN_MERGE   /* the meeting goes on below the merged record */
    :: must_leave -> has_left = is_calm; goto stopped
#endif
    :: else
    fi
}

inline pair() {
    compare_words();
    exchange(introduction);
    install(
        find_partner(only(our_link));
        shared = disk[me].links[best];
        record_our_link(shared);
        shared = 0
    );
    exchange(stored);
    install(disk[me].links[met] = only(our_link))
}

/* One person has asked, and the other has asked too or says yes. The safe matches, so both sides do the same. */
inline reattach() {
    exchange(claims);
    has_agreed = true;
    install(
        if
        :: met != HOLDER ->
            disk[me].links[HOLDER] = disk[me].links[met];
            forget(met);
            met = HOLDER
        :: else
        fi;
        accept_protection();
        expects_nearby[me] = expects_nearby[me] && shares_nearby;
#ifndef BROKEN_REATTACH   /* keeps the rule for a partner who cannot follow it */
        disk[me].is_nearby = disk[me].is_nearby && shares_nearby;
#endif
        skip
    );
    exchange(stored)
}
