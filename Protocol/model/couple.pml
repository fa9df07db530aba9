/*
 * Two people run commands in any order, while anything may go wrong. Then, after any such history, calm comes: they
 * finish their moves and meet, and the safe must open with every item readable.
 *
 *   HAS_SAFE   1 if the story starts with a safe that holds an item
 *   REKEYS     the highest number that an epoch may get
 *   MOVERS     0, 1 for Ana, 2 for both
 *   CANCELS    how often a move may be cancelled
 */

#include "machines.pml"
#include "mishaps.pml"
#include "relink.pml"
#include "create.pml"
#include "rekey.pml"
#include "move.pml"

byte opened;            /* in the calm: how many sides got through, able to read every item */
bool has_used_new[2];   /* for each person: their new machine has met the partner */
bool has_cancelled[2];
byte cancels;

proctype meet(byte me; byte our_link) {
    bit end = me % 2;
    byte shared, theirs, epoch, doomed;

    atomic {
        (end == 0 || len(wire[0]) > 0 || is_cut[0]);   /* who starts makes no difference */
        recognise();
        create_or_open();
        if
        :: number[epoch] < REKEYS -> rekey()
        :: else
        fi;
        opened = opened + (is_calm && (written & ~readable[epoch]) == 0);
stopped:
        skip;
        stop();
        shared = 0; theirs = 0; epoch = 0; doomed = 0
    }
}

/* Forgets what no later command can see, so that any number of retries gives a finite number of states. */
inline hang_up() {
    d_step {
        (_nr_pr == 1);
        for (j : 0 .. 1) {
            is_cut[j] = false;
            has_stopped[j] = false
        }
        set = written;
        for (j : 0 .. 3) {
            disk[j].halves = usable(j);
            for (i : 0 .. EPOCHS - 1) {
                set = (has(disk[j].record, i) -> set | readable[i] : set)
            }
        }
        fresh = EPOCHS;
        for (i : 0 .. EPOCHS - 1) {
            if
            :: !has(set, i) -> number[i] = 0; readable[i] = only(i); fresh = (i < fresh -> i : fresh)
            :: else
            fi
        }
        assert(fresh < EPOCHS);
        for (j : ANA .. BEN) {
            has_used_new[j] = has_used_new[j] && !disk[j].is_erased;
            has_cancelled[j] = has_cancelled[j] && !disk[j].is_erased
        }
        skip
    }
}

inline run_move(person) {
    run send_move(person);
    run receive_move(successor(person), person)
}

inline run_meeting() {
    run meet(ana, link_between(ana, ben));
    run meet(ben, link_between(ana, ben));
    has_used_new[ANA] = has_used_new[ANA] || ana != ANA;
    has_used_new[BEN] = has_used_new[BEN] || ben != BEN;
    ana = 0;
    ben = 0
}

#define is_abandoned(machine) (machine > BEN && has_cancelled[machine % 2] && !disk[machine % 2].is_erased)
#define can_meet(machine) (link_set(machine) != 0 && !disk[machine].is_moving && !is_abandoned(machine))

inline cancel_move(person) {
    disk[person].is_moving = false;
    has_cancelled[person] = true;
    cancels++
}

inline choose_machine(person, machine) {
    if
    :: can_meet(person) -> machine = person
    :: can_meet(successor(person)) -> machine = successor(person)
    fi
}

/* Who has cancelled a move goes back to the old machine, unless the partner has been shown the new one. */
inline finish_move(person, machine) {
    if
    :: !disk[person].is_erased && (disk[person].is_moving || has_used_new[person]) ->
        atomic { run_move(person) }
        hang_up()
    :: else
    fi;
    machine = (disk[person].is_erased -> successor(person) : person);
    assert(!HAS_SAFE || disk[machine].has_items && disk[machine].standing == ready)
}

init {
    byte ana, ben;

    d_step {
        for (j : ANA .. BEN) {
            disk[j].link[0] = link_between(ANA, BEN);
            disk[j].record = HAS_SAFE;
            disk[j].halves = HAS_SAFE;
            disk[j].has_items = HAS_SAFE;
            disk[j].standing = (HAS_SAFE -> ready : absent)
        }
        written = HAS_SAFE;
        readable[0] = only(0)
    }

    do
    :: hang_up();
        if
        :: atomic {
            (can_meet(ANA) || can_meet(successor(ANA))) && (can_meet(BEN) || can_meet(successor(BEN))) ->
            choose_machine(ANA, ana);
            choose_machine(BEN, ben);
            run_meeting()
        }
        :: atomic { MOVERS > ANA && !disk[ANA].is_erased -> run_move(ANA) }
        :: atomic { MOVERS > BEN && !disk[BEN].is_erased -> run_move(BEN) }
        :: atomic { cancels < CANCELS && disk[ANA].is_moving -> cancel_move(ANA) }
        :: atomic { cancels < CANCELS && disk[BEN].is_moving -> cancel_move(BEN) }
        :: break
        fi
    od;

    atomic { is_calm = true; cancels = 0 }
    finish_move(ANA, ana);
    finish_move(BEN, ben);
    atomic { run_meeting() }
    hang_up();
    assert(opened == 2)
}
