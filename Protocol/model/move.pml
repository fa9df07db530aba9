/* move.md: "The transfer", and "Merging" in storage.md. The sender's disk stands for what its messages carry. */

inline merge_links(old) {
    start_list();
    for (j : 0 .. 2) {
        append(disk[me].link[j]);
        append(disk[old].link[j])
    }
    disk[me].need_words = disk[me].need_words | disk[old].need_words;
    store_list()
}

/* All that come, and then the highest of its own, up to four. */
inline merge_safe(epochs) {
    set = disk[me].record;
    disk[me].record = epochs;
    count = 0;
    for (j : 0 .. EPOCHS - 1) {
        count = count + has(epochs, j)
    }
    for (j : count + 1 .. 4) {
        find_highest(set & ~disk[me].record);
        disk[me].record = (best < EPOCHS -> disk[me].record | only(best) : disk[me].record)
    }
    disk[me].standing = (disk[me].standing == absent -> arriving : disk[me].standing)
}

inline erase() {
    start_list();
    store_list();
    disk[me].record = 0;
    disk[me].halves = 0;
    disk[me].standing = absent;
    disk[me].has_items = false;
    disk[me].is_moving = false;
    disk[me].is_erased = true
}

proctype send_move(byte me) {
    bit end = 0;

    atomic {
        send(moveOffer, 0, 0);
        receive(verdict, _, _);
        durably(disk[me].is_moving = true);
        send(movePartners, 0, 0);
        receive(stored, _, _);
        send(moveSafe, usable(me), disk[me].standing);
        send(piece, disk[me].has_items, 0);
#ifndef BROKEN_MOVE   /* erases once all is sent */
        receive(stored, _, _);
#endif
        durably(erase());
        send(readied, 0, 0);
stopped:
        skip;
        stop()
    }
}

proctype receive_move(byte me; byte old) {
    bit end = 1;
    byte epochs, standing, items;

    atomic {
        receive(moveOffer, _, _);
        send(verdict, 0, 0);
        receive(movePartners, _, _);
        durably(merge_links(old));
        send(stored, 0, 0);
        receive(moveSafe, epochs, standing);
        durably(disk[me].halves = disk[me].halves | epochs);
        durably(merge_safe(epochs));
        receive(piece, items, _);
        durably(disk[me].has_items = disk[me].has_items || items);
        durably(disk[me].standing = standing);
        send(stored, 0, 0);
        receive(readied, _, _);
stopped:
        skip;
        stop();
        epochs = 0; standing = 0; items = 0
    }
}
