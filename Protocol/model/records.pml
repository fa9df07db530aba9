/* What the story "downgrade" keeps on a disk (storage.md), and what each person may expect of it. */

#define ANA 0
#define BEN 1

/* A system is named by the most protection that it can give. All but release 1 have the nearby feature. */
#define RELEASE_1 0
#define EXTENDED 1
#define HYBRID 2

#define lower(a, b) ((a) < (b) -> (a) : (b))
#define higher(a, b) ((a) > (b) -> (a) : (b))
#define protection lower(disk[ANA].system, disk[BEN].system)
#define shares_nearby (protection != RELEASE_1)

/* Links are numbered from 0, and each new machine makes the next. A set of links is a byte. */
#define LINKS (NEW_MACHINES + 1)
#define only(link) (1 << (link))
byte our_link;

/* The partner who has the safe comes first. One that pairing adds beside it has the place of its link. */
#define HOLDER 0

typedef Disk {
    byte system;
    byte links[LINKS];    /* for each partner; none if there is no such partner */
    byte record[LINKS];   /* for each partner */
    bool needs_words;     /* for our link: an earlier one always does */
    bool is_nearby
}
Disk disk[2];

/* For each person. Only the promises read these, so a record or a rule that goes astray cannot hide its own loss. */
byte expects_protection[2];   /* the most that the safe has had since they last agreed to less */
bool expects_nearby[2];       /* they have had the rule since they last agreed to end it */

/* Scratch values, of no meaning between steps. */
hidden byte i, set, best;

inline forget(partner) {
    disk[me].links[partner] = 0;
    disk[me].record[partner] = 0
}

/* Leaves in `best` the highest record of a partner who has one of these links. */
inline find_record(these) {
    best = 0;
    for (i : 0 .. LINKS - 1) {
        best = (disk[me].links[i] & these -> higher(best, disk[me].record[i]) : best)
    }
    skip
}

/* Leaves in `best` the lowest record of a partner who has one of these links. */
inline find_lowest_record(these) {
    best = HYBRID;
    for (i : 0 .. LINKS - 1) {
        best = (disk[me].links[i] & these -> lower(best, disk[me].record[i]) : best)
    }
    skip
}

/* Leaves in `best` the record of a partner who has our link but no shared one, and so had no part in `weaker`. */
inline find_unasked_record() {
    best = 0;
    for (i : 0 .. LINKS - 1) {
        best = (disk[me].links[i] & only(our_link) && !(disk[me].links[i] & shared) -> disk[me].record[i] : best)
    }
    skip
}

/* Leaves in `best` the first partner who has one of these links, or else the place for a new one. */
inline find_partner(these) {
    best = LINKS;
    for (i : 0 .. LINKS - 1) {
        best = (best == LINKS && disk[me].links[i] & these -> i : best)
    }
    best = (best == LINKS -> our_link : best)
}

/* "Merging": the partners who have our link, or one that it replaces, become the one that is `met`. */
inline record_our_link(replaced) {
    set = replaced | only(our_link);
    find_partner(set);
    met = best;
    find_record(set);
    for (i : 0 .. LINKS - 1) {
        if
        :: disk[me].links[i] & set -> forget(i)
        :: else
        fi
    }
    disk[me].links[met] = set;
    disk[me].record[met] = higher(best, protection);
    disk[me].needs_words = false
}

inline accept_protection() {
    disk[me].record[met] = protection;
    if
    :: has_agreed && met == HOLDER -> expects_protection[me] = lower(expects_protection[me], protection)
    :: else
    fi;
    skip
}

inline set_rule(is_on) {
    disk[me].is_nearby = is_on;
    expects_nearby[me] = expects_nearby[me] || is_on
}
