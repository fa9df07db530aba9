"""One running pairsafe command, seen through its JSON events."""

import json
import queue
import threading
import time
from typing import Any

from hosts import PATIENCE, Failure, Process, require

Event = dict[str, Any]


class Session:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.items_listed = 0
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._trouble = "no message"
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        try:
            for line in self.process.output:
                # Counted, not parsed: parsing a long listing would take longer than making it.
                if b'"event":"item"' in line:
                    self.items_listed += 1
                else:
                    self._events.put({**json.loads(line), "time": time.monotonic()})
        finally:
            self._events.put({"event": "ended"})

    def expect(self, kind: str) -> Event:
        """Skips to the next event of this kind. Its `time` is when it arrived."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                event = self._events.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise Failure(f"pairsafe hangs without '{kind}'") from None
            if event["event"] in ("error", "locked"):
                self._trouble = event.get("message") or f"locked: {event['reason']}"
            require(event["event"] != "done" or event["ok"], f"pairsafe {event.get('command')}: {self._trouble}")
            if event["event"] == kind:
                return event
            require(event["event"] != "ended", f"pairsafe ended without '{kind}': {self._trouble}")

    def do(self, *commands: str) -> float:
        """Runs prompt commands, which must succeed, and returns the seconds until the last is done."""
        start = time.monotonic()
        self.process.send("\n".join(commands))
        ends: list[float] = [self.expect("done")["time"] for _ in commands]
        return ends[-1] - start

    def ask(self, command: str, kind: str) -> Event:
        self.process.send(command)
        event = self.expect(kind)
        self.expect("done")
        return event

    def time_listing(self, count: int, name: str = "") -> float:
        self.items_listed = 0
        seconds = self.do(f"ls {name}")
        require(self.items_listed == count, f"ls showed {self.items_listed} of {count} items")
        return seconds
