"""What two machines do together."""

import shlex
from contextlib import contextmanager

from .run import Status

SAFE = "holiday"


def meet(first, first_command, second, second_command=None):
    """Starts a command on each machine; the same one, unless a second is given."""
    first_route, second_route = first.world.routes()
    return (
        first.start(*shlex.split(first_command), *first_route),
        second.start(*shlex.split(second_command or first_command), *second_route),
    )


def agree_on_words(runs, reason):
    first, second = (run.expect("words", reason=reason)["words"] for run in runs)
    assert first == second
    for run in runs:
        run.answer("words")
    return first


def succeed(runs):
    assert [run.wait() for run in runs] == [Status.DONE, Status.DONE]


def pair(first, second):
    runs = meet(first, "pair", second)
    agree_on_words(runs, "pairing")
    succeed(runs)
    return runs


def opened(first, second, command=f"open {SAFE}", second_command=None, words=None):
    """Brings both to a safe's prompt, comparing words only if their reason is given."""
    runs = meet(first, command, second, second_command)
    if words:
        agree_on_words(runs, words)
    for run in runs:
        run.expect("opened")
        assert len(run.seen("words")) == (1 if words else 0)
    return runs


def part(runs):
    """The first ends its input, which locks the safe once it is synced."""
    runs[0].finish()
    runs[1].wait()
    assert [run.expect("locked")["reason"] for run in runs] == ["you", "partner-left"]


@contextmanager
def visit(*arguments, **options):
    runs = opened(*arguments, **options)
    yield runs
    part(runs)


def export(asker, partner, what, destination, ok=True):
    asker.send(f"export {what} {quoted(destination)}")
    partner.answer("export")
    assert asker.expect("done", command="export")["ok"] is ok


def start_move(old, new):
    """Returns both commands and the code, which is still to be typed."""
    sender, receiver = meet(old, "move send", new, "move receive")
    code = receiver.expect("code")["code"]
    sender.expect("ask", topic="code")
    return sender, receiver, code


def move(old, new):
    sender, receiver, code = start_move(old, new)
    sender.send(code)
    succeed([sender, receiver])
    return sender, receiver


def quoted(path):
    return shlex.quote(str(path))
