/* opening.md: "Rekeying". */

inline rekey() {
    exchange(newKeys);
    exchange(half);
    d_step {
        number[fresh] = number[epoch] + 1;
        readable[fresh] = readable[epoch] | only(fresh);
        find_numbered_from(number[fresh]);
        doomed = disk[me].record & set;
        epoch = fresh
    }
    shred(doomed);
    durably(disk[me].halves = disk[me].halves | only(epoch));
    durably(disk[me].record = disk[me].record & ~doomed | only(epoch));
#ifdef BROKEN_REKEY   /* shreds the old half before the partner has stored the new one */
    settle();
#endif
    exchange(stored);
    add_item();
    settle();
    exchange(readied)
}
