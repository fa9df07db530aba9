/* partners.md: "Recognition" and "A new machine". */

inline keep_only_our_link() {
    start_list();
    append(our_link);
    store_list()
}

inline record_our_link() {
    start_list();
    append(our_link);
#ifndef BROKEN_RELINK   /* drops the old link before the partner has stored the new one */
    for (j : 0 .. 2) {
        if
        :: has(shared, disk[me].link[j]) -> append(disk[me].link[j])
        :: else
        fi
    }
#endif
    disk[me].need_words = shared & ~only(our_link);
    store_list()
}

inline recognise() {
    /* Every link gives a good token, but only the one that these two machines make gives a good proof. */
    send(proofs, link_set(me), 0);
    receive(proofs, shared, _);
    shared = shared & link_set(me);
    if
    :: shared == 0 -> goto stopped
    :: else
    fi;

    send(greeting, !has(shared & ~disk[me].need_words, our_link), 0);
    receive(greeting, theirs, _);
    if
    :: has(shared & ~disk[me].need_words, our_link) && !theirs
    :: else ->
        exchange(verdict);
        exchange(introduction);
        durably(record_our_link());
        exchange(stored)
    fi;
    durably(keep_only_our_link(); shared = 0)
}
