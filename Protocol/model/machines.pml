/* What is on each machine's disk (storage.md), and the promise that every durable step must keep. */

/* Machines 0 and 1 are Ana's and Ben's old ones, 2 and 3 their new ones. */
#define ANA 0
#define BEN 1
#define successor(machine) ((machine) + 2)

/* A set of epochs is a byte, with a bit for each. */
#define EPOCHS 8
#define only(epoch) (1 << (epoch))
#define has(set, epoch) (((set) & only(epoch)) != 0)

/* Two machines always make the same link. Of the four, numbered from 1, a set is again a byte. */
#define link_between(ana, ben) (1 + (ana) / 2 + (ben) / 2 * 2)
#define link_set(machine) ((only(disk[machine].link[0]) | only(disk[machine].link[1]) | only(disk[machine].link[2])) & ~1)

mtype = { absent, pending, ready, arriving };

typedef Disk {
    byte link[3];      /* the newest first; 0 for none */
    byte need_words;   /* links */
    byte record;       /* epochs that the state names */
    byte halves;       /* epochs that have a half file */
    mtype standing = absent;
    bool has_items;
    bool is_moving;
    bool is_erased
}
Disk disk[4];

byte number[EPOCHS];
byte readable[EPOCHS];   /* by an epoch's key: itself, and those whose earlier keys it holds */
byte written;            /* epochs under which an item was added */

#define usable(machine) (disk[machine].record & disk[machine].halves)
#define usable_by(person) (usable(person) | usable(successor(person)))

/* Scratch values, of no meaning between steps. */
hidden byte i, j, set, best, count;

inline assert_no_half_is_lost() {
    set = 0;
    for (i : 0 .. EPOCHS - 1) {
        set = (has(usable_by(ANA) & usable_by(BEN), i) -> set | readable[i] : set)
    }
    assert((written & ~set) == 0)
}

/* The highest number, and then the highest tag. */
inline find_highest(epochs) {
    best = EPOCHS;
    for (i : 0 .. EPOCHS - 1) {
        if
        :: has(epochs, i) && (best == EPOCHS || number[i] >= number[best]) -> best = i
        :: else
        fi
    }
    skip
}

inline find_numbered_from(lowest) {
    set = 0;
    for (i : 0 .. EPOCHS - 1) {
        set = (number[i] >= lowest -> set | only(i) : set)
    }
    skip
}

/* Builds a list of links, in which each is once and the fourth is cut. */
hidden byte list[3];

inline start_list() {
    list[0] = 0; list[1] = 0; list[2] = 0; count = 0
}

inline append(addition) {
    if
    :: addition != 0 && count < 3 && list[0] != addition && list[1] != addition -> list[count] = addition; count++
    :: else
    fi
}

inline store_list() {
    disk[me].link[0] = list[0]; disk[me].link[1] = list[1]; disk[me].link[2] = list[2];
    disk[me].need_words = disk[me].need_words & link_set(me)
}
