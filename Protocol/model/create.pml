/* opening.md: "The plan" and "Trading halves". */

byte fresh;   /* the epoch that the halves drawn in this meeting make */

inline shred(epochs) {
    durably(disk[me].halves = disk[me].halves & ~(epochs))
}

inline settle() {
    d_step { find_numbered_from(number[epoch] + 1); doomed = disk[me].record & ~set & ~only(epoch) }
    shred(doomed);
    durably(disk[me].record = disk[me].record & ~doomed; disk[me].standing = ready; doomed = 0)
}

inline add_item() {
    durably(written = written | only(epoch); disk[me].has_items = true)
}

inline finish_opening() {
#ifdef BROKEN_CREATE   /* adds an item as soon as its own half is stored */
    add_item();
#endif
    exchange(stored);
    settle();
    exchange(readied);
    add_item()
}

inline create() {
    epoch = fresh;
    exchange(newKeys);
    exchange(half);
    if
    :: disk[me].standing == pending && !disk[me].has_items ->
        shred(disk[me].record);
        durably(disk[me].record = 0; disk[me].standing = absent)
    :: else -> assert(disk[me].standing == absent)   /* or the name would now stand for two safes */
    fi;
    durably(disk[me].halves = only(epoch));
    durably(disk[me].record = only(epoch); disk[me].standing = pending);
    finish_opening()
}

inline open() {
    d_step { find_highest(usable(me) & theirs); epoch = best }
    exchange(holding);
    exchange(half);
    finish_opening()
}

/* Until an item is in the safe, both run "create", which opens an unfinished safe that both list. */
inline create_or_open() {
    send(agenda, usable(me), 0);
    receive(agenda, theirs, _);
    exchange(stored);
    if
    :: (usable(me) & theirs) != 0 -> open()
    :: (usable(me) & theirs) == 0 && written == 0 -> create()
    :: else -> goto stopped
    fi;
    theirs = 0
}
