"""One running command, seen through its JSON events."""

import contextlib
import json
import os
import subprocess
import threading
import time
from enum import IntEnum

# Seconds before a wait counts as a hang. Nothing waits this long in a test that passes.
PATIENCE = 60
# Seconds within which a silent partner must lock the safe.
SILENCE_LIMIT = 2.1


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    WRONG_PASSPHRASE = 3
    NOT_FOUND = 4
    REFUSED = 5
    CUT_OFF = 6
    DAMAGED = 7


class Event(dict):
    """A JSON event, with the time at which it was read."""

    def __init__(self, fields):
        super().__init__(fields)
        self.time = time.monotonic()
        self.is_taken = False

    def matches(self, kind, fields):
        return self["event"] == kind and all(self.get(key) == value for key, value in fields.items())


def select(events, kind, **fields):
    return [event for event in events if event.matches(kind, fields)]


class Run:
    """Everything that passes is printed, so pytest shows both sides' transcripts when a test fails."""

    def __init__(self, label, command, environment):
        self.label = label
        self.events = []
        self._stray_lines = []
        self._has_ended = False
        self._change = threading.Condition()
        self.process = subprocess.Popen(
            command,
            env=environment,
            cwd=environment["HOME"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with open(self.process.stdout.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                print(f"{self.label} < {line.decode(errors='backslashreplace')}", end="")
                with self._change:
                    try:
                        self.events.append(Event(json.loads(line.decode())))
                    except (ValueError, TypeError):
                        self._stray_lines.append(line)
                    self._change.notify_all()
        with self._change:
            self._has_ended = True
            self._change.notify_all()

    def send(self, *lines):
        for line in lines:
            print(f"{self.label} > {line!r}")
            # The program may have ended already, which whatever the test expects next will judge.
            with contextlib.suppress(BrokenPipeError):
                self.process.stdin.write(os.fsencode(line) + b"\n")

    def expect(self, kind, **fields):
        """Waits for the first matching event that no earlier call returned."""

        def find():
            return next((event for event in self.seen(kind, **fields) if not event.is_taken), None)

        with self._change:
            self._change.wait_for(lambda: find() or self._has_ended, PATIENCE)
            event = find()
        assert event, f"{self.label} {'ended' if self._has_ended else 'hangs'} without {kind} {fields}"
        event.is_taken = True
        return event

    def seen(self, kind, **fields):
        return select(self.events, kind, **fields)

    def answer(self, topic, word="yes"):
        question = self.expect("ask", topic=topic)
        self.send(f"{word} {question['id']}")
        return question

    def do(self, command, ok=True):
        """Runs one prompt command and returns the events that came meanwhile."""
        start = len(self.events)
        self.send(command)
        assert self.expect("done")["ok"] is ok, f"{self.label}: {command}"
        return self.events[start:]

    def items(self, pattern=""):
        """Each item's ID and size, by name."""
        listing = select(self.do(f"ls {pattern}"), "item")
        return {item["name"]: {"id": item["id"], "size": item["size"]} for item in listing}

    def wait(self):
        """Waits for the program to end by itself, and returns its exit status."""
        status = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        assert not self._stray_lines, "only JSON objects belong on standard output"
        return status

    def finish(self):
        """Ends the input, and returns the exit status."""
        self.process.stdin.close()
        return self.wait()

    def failure(self, status):
        """Checks that the program ends with this status and an explanation, and returns that."""
        assert self.finish() == status
        error = self.expect("error")
        assert error["code"]
        assert error["message"]
        return error["message"]

    def peak_memory(self):
        """Bytes resident at most, since the last reset_peak_memory."""
        with open(f"/proc/{self.process.pid}/status") as lines:
            return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM:"))

    def reset_peak_memory(self):
        """Needs root, because the program is not dumpable."""
        with open(f"/proc/{self.process.pid}/clear_refs", "w") as control:
            control.write("5")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._reader.join(PATIENCE)
        self.process.stdin.close()
        self.process.stdout.close()
