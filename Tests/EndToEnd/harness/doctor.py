"""Running doctor, and reading what it found."""

from .run import Status

BRIEFLY = ("--timeout", 0.1)
ON_LOOPBACK = ("--interface", "lo", *BRIEFLY)


def said(run, subject, verdict):
    """The text of the findings that match, once the exit status has proved to agree with them all."""
    status = run.finish()
    assert status == (Status.FAILED if run.seen("check", verdict="problem") else Status.DONE)
    assert all(check["advice"] for check in run.seen("check") if check["verdict"] != "ok")
    checks = [check for check in run.seen("check", verdict=verdict) if check.get("part", check["subject"]) == subject]
    return " ".join(f"{check['message']} {check['advice']}" for check in checks)


def doctor(machine, *options):
    return machine.start("doctor", *options)
