/* nearby.md: "Opening" and "Changing the rule". */

/* A check may fail on any link, and passes only on a near one. So a link counts as far until one has passed. */
bool is_near;

inline check_link() {
    if
    :: is_near = true; has_passed = true
    :: has_passed = false
    fi
}

inline guard_opening() {
    check_link();
    send(verdict, has_passed, 0);
    receive(verdict, theirs, _);
    if
    :: has_passed && theirs
    :: else -> compare_words(); has_compared = true
    fi;
    has_passed = false;
    theirs = 0
}

inline turn_on() {
    install(set_rule(true); is_asking = false; has_granted = false);
    send(nearby, true, 0)
}

inline hear(kind, flag) {
    if
    :: kind == nearby && flag -> install(set_rule(true); is_asking = false; has_granted = false)
    :: kind == nearby && !flag && has_granted -> install(set_rule(false); has_granted = false)
    :: kind == request ->
        has_granted = true;
        expects_nearby[me] = false;
        send(reply, true, 0)
    :: kind == request -> send(reply, false, 0)
    :: kind == reply && flag && is_asking ->
        install(set_rule(false); is_asking = false);
        send(nearby, false, 0)
    :: else -> is_asking = is_asking && kind != reply
    fi
}

/* Each person may turn the rule on once and ask to end it once, in either order, while the other's messages cross. */
inline change_rule() {
    do
    :: !has_turned_on -> has_turned_on = true; turn_on()
    :: !has_asked && disk[me].is_nearby ->
        has_asked = true;
        is_asking = true;
        expects_nearby[me] = false;
        send(request, 0, 0)
    :: true ->
        if
        :: wire[1 - end] ? heard, theirs, _
        :: has_stopped[1 - end] && empty(wire[1 - end]) || timeout -> break
        fi;
        hear(heard, theirs);
        heard = 0;
        theirs = 0
    :: break
    od
}
