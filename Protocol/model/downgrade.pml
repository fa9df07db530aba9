/*
 * Two people with a safe meet, pair, reattach and change systems in any order, while anything may go wrong. Then, after
 * any such history, calm comes: they meet, and the safe must open.
 *
 *   NEW_MACHINES   how many moves and restores to a new machine there may be, up to 2; the first is Ana's
 *   HAS_RULE       1 if the safe may get the nearby rule
 */

#include "records.pml"
#include "mishaps.pml"

mtype = { claims, nearby, request, reply, undecided, to_sync, to_open };

/* One atomic write: a crash comes before it or after it. */
#define install(change) may_crash(); d_step { change }

#include "protection.pml"
#include "nearby.pml"

byte opened;   /* in the calm: how many sides got through */

inline assert_no_silent_downgrade() {
    assert(disk[me].record[met] <= protection && (met != HOLDER || expects_protection[me] <= protection))
}

inline assert_not_opened_from_afar() {
    assert(is_near || has_compared || !expects_nearby[ANA] && !expects_nearby[BEN])
}

#define can_open (met == HOLDER && purpose == to_open)

/* `nearbySafes` travels with the agenda that it precedes. Ends the meeting unless the plan is to open. */
inline trade_agendas() {
    decide_purpose();
    is_listed = met == HOLDER && disk[me].is_nearby && shares_nearby;
    send(agenda, can_open, is_listed);
    receive(agenda, theirs, is_listed);
    assert_no_silent_downgrade();
    install(
        if
        :: met == HOLDER ->
            expects_protection[me] = higher(expects_protection[me], protection);
#ifdef BROKEN_NEARBY   /* the rule holds only if both list it */
            is_listed = disk[me].is_nearby && (is_listed || !shares_nearby);
#else
            is_listed = disk[me].is_nearby || is_listed;
#endif
            set_rule(is_listed)
        :: else
        fi;
        is_listed = false
    );
    exchange(stored);
    if
    :: can_open && theirs -> theirs = 0
    :: else -> refuse()
    fi
}

inline open() {
#if HAS_RULE
    if
    :: disk[me].is_nearby && !shares_nearby -> refuse()
    :: disk[me].is_nearby && shares_nearby -> guard_opening()
    :: else
    fi;
#endif
    exchange(holding);
    assert_no_silent_downgrade();
    assert_not_opened_from_afar();
    has_compared = false;
    exchange(half);
    opened = opened + is_calm
}

proctype meet(bit me; bool is_reattaching) {
    byte met, shared, theirs, heard;
    mtype purpose = undecided;
    bool is_new, is_weaker, says_weaker, is_theirs_weaker, may_go_on, must_leave, has_agreed;
    bool is_listed, has_passed, has_compared, has_turned_on, has_asked, is_asking, has_granted;
    bit end = me;

    atomic {
        (end == 0 || len(wire[0]) > 0 || is_cut[0]);   /* who starts makes no difference */
        if
        :: !is_reattaching ->
            recognise();
            trade_agendas();
            open();
#if HAS_RULE
            if
            :: shares_nearby && !is_calm -> change_rule()
            :: else
            fi
#endif
        :: else ->   /* to stop in between is to pair alone */
            pair();
            reattach()
        fi;
stopped:
        skip;
        stop();
        d_step {
            met = 0; shared = 0; theirs = 0; purpose = undecided; heard = 0; is_reattaching = 0;
            is_new = 0; is_weaker = 0; says_weaker = 0; is_theirs_weaker = 0;
            may_go_on = 0; must_leave = 0; has_agreed = 0;
            is_listed = 0; has_passed = 0; has_compared = 0;
            has_turned_on = 0; has_asked = 0; is_asking = 0; has_granted = 0
        }
    }
}

#define TO_MEET false
#define TO_REATTACH true

inline run_meeting(is_reattaching) {
    atomic { run meet(ANA, is_reattaching); run meet(BEN, is_reattaching) }
    d_step {
        (_nr_pr == 1);
        for (i : 0 .. 1) {
            is_cut[i] = false;
            has_stopped[i] = false
        }
        is_near = false
    }
}

inline choose_up_to(most, result) {
    if
    :: result = 0
    :: most >= 1 -> result = 1
    :: most >= 2 -> result = 2
    fi
}

/* Release 1 reads only the first layout. */
inline change_system() {
    d_step { find_record(255); choice = best }
    if
    :: choice == 0 && !disk[me].is_nearby -> disk[me].system = RELEASE_1
    :: disk[me].system = EXTENDED
    :: disk[me].system = HYBRID
    fi
}

#define can_replace (our_link < NEW_MACHINES && (our_link > 0 || me == ANA))

inline replace_machine() {
    our_link++;
    disk[ANA].needs_words = false;
    disk[BEN].needs_words = false
}

/* After a classical handshake the records cross in the first layout, and the person is told. */
inline move() {
    replace_machine();
    choose_up_to(HYBRID, disk[me].system);
    if
    :: disk[me].system == RELEASE_1 ->
        d_step {
            for (i : 0 .. LINKS - 1) {
                disk[me].record[i] = 0
            }
            disk[me].is_nearby = false;
            expects_protection[me] = 0;
            expects_nearby[me] = false
        }
    :: else
    fi
}

/* A backup of any age: any link so far, and any record and rule that the system can read. Later ones are forgotten. */
inline restore() {
    d_step {
        for (i : 0 .. LINKS - 1) {
            forget(i)
        }
        skip
    }
    choose_up_to(our_link, choice);
    disk[me].links[HOLDER] = only(choice);
    if
    :: can_replace -> replace_machine()
    :: disk[me].needs_words = (choice == our_link)   /* into a damaged home, which keeps its identity */
    fi;
    choose_up_to(HYBRID, disk[me].system);
    choose_up_to((disk[me].system == RELEASE_1 -> RELEASE_1 : HYBRID), disk[me].record[HOLDER]);
    if
    :: disk[me].is_nearby = false
    :: HAS_RULE && disk[me].system != RELEASE_1 -> disk[me].is_nearby = true
    fi;
    expects_protection[me] = disk[me].record[HOLDER];
    expects_nearby[me] = disk[me].is_nearby
}

init {
    bit me;
    byte choice;

    d_step {
        disk[ANA].links[HOLDER] = only(0);
        disk[BEN].links[HOLDER] = only(0)
    }

    do
    :: break
    :: run_meeting(TO_MEET)
    :: run_meeting(TO_REATTACH)
    :: atomic {
        if
        :: me = ANA
        :: me = BEN
        fi;
        if
        :: change_system()
        :: can_replace -> move()
        :: restore()
        fi;
        me = 0;
        choice = 0
    }
    od;

    is_calm = true;
    if
    :: protection == RELEASE_1 || !(disk[ANA].links[HOLDER] & disk[BEN].links[HOLDER]) -> run_meeting(TO_REATTACH)
    :: else
    fi;
    run_meeting(TO_MEET);
    if
    :: has_left -> has_left = false; run_meeting(TO_MEET)
    :: else
    fi;
    assert(opened == 2)
}
