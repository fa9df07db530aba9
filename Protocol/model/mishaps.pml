/*
 * The connection, and all that can go wrong. A process that uses these steps has `me`, `end` and a label `stopped`.
 *
 * Each side runs atomically until it has to wait. That hides no state of the two disks: they share nothing, and each side
 * may stop at any step, so every pair of positions that the messages allow is still reached.
 */

mtype = {
    proofs, greeting, verdict, introduction, agenda, newKeys, holding, half, stored, readied,
    moveOffer, movePartners, moveSafe, piece
};

chan wire[2] = [3] of { mtype, byte, byte };
bool is_cut[2];    /* nothing more comes from this end */
bool has_stopped[2];
bool is_calm;   /* nothing goes wrong any more */
bool has_left;   /* in the calm: a side has ended the connection early, as the protocol tells it to */

inline may_crash() {
    if
    :: !is_calm -> goto stopped
    :: true
    fi
}

/* Frames are numbered, so nothing behind a lost message is accepted either. The sender does not notice. */
inline send(kind, first, second) {
    may_crash();
    if
    :: !is_calm || is_cut[end] || has_stopped[1 - end] -> is_cut[end] = true
    :: !is_cut[end] && !has_stopped[1 - end] -> wire[end] ! kind, first, second
    fi
}

/* A message out of turn blocks for ever, as does silence in the calm: spin reports an invalid end state. */
inline receive(kind, first, second) {
    may_crash();
    if
    :: wire[1 - end] ? kind, first, second
    :: (!is_calm || has_left) && (is_cut[0] || is_cut[1]) && empty(wire[1 - end]) -> goto stopped
    fi
}

inline exchange(kind) {
    send(kind, 0, 0);
    receive(kind, _, _)
}

/* One atomic write: a crash comes before it or after it. */
#define durably(change) may_crash(); d_step { change; assert_no_half_is_lost() }

inline stop() {
    d_step {
        do
        :: nempty(wire[1 - end]) -> wire[1 - end] ? _, _, _
        :: empty(wire[1 - end]) -> break
        od;
        is_cut[end] = true;
        has_stopped[end] = true
    }
}
