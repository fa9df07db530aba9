"""One running command on a pseudo-terminal, seen as its person sees it."""

import os
import re
import select
import subprocess
import termios
import time

import pyte

from .run import PATIENCE

ROWS, COLUMNS = 50, 160
CONTROL_C, CONTROL_D, CONTROL_Z, ESCAPE = "\x03", "\x04", "\x1a", "\x1b"
SWALLOWING = b"or press Esc"


class Screen(pyte.Screen):
    """Adds xterm's alternate screen, which pyte lacks."""

    ALTERNATE = 1049
    _ordinary = None

    def set_mode(self, *modes, **options):
        if self.ALTERNATE in modes and self._ordinary is None:
            self._ordinary = (dict(self.buffer), self.cursor.y, self.cursor.x)
            self.buffer.clear()
        super().set_mode(*modes, **options)

    def reset_mode(self, *modes, **options):
        if self.ALTERNATE in modes and self._ordinary is not None:
            lines, self.cursor.y, self.cursor.x = self._ordinary
            self._ordinary = None
            self.buffer.clear()
            self.buffer.update(lines)
        super().reset_mode(*modes, **options)


class Terminal:
    def __init__(self, label, command, environment):
        self.label = label
        self.output = b""
        self._screen = Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        # The device stays open here, so that its modes can be read after the program has ended.
        self._keyboard, self._device = os.openpty()
        termios.tcsetwinsize(self._device, (ROWS, COLUMNS))
        self._first_modes = termios.tcgetattr(self._device)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            env={**environment, "TERM": "xterm"},
            cwd=environment["HOME"],
            stdin=self._device,
            stdout=self._device,
            stderr=self._device,
        )

    @property
    def screen(self):
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    @property
    def cells(self):
        return [[self._screen.buffer[row][column] for column in range(COLUMNS)] for row in range(ROWS)]

    @property
    def modes_are_restored(self):
        return termios.tcgetattr(self._device) == self._first_modes

    def _draw(self):
        """Returns false if the program wrote nothing for a moment."""
        if not select.select([self._keyboard], [], [], 0.02)[0]:
            return False
        data = os.read(self._keyboard, 65536)
        self.output += data
        self._stream.feed(data)
        return True

    def _draw_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            has_ended = self.process.poll() is not None
            if not self._draw():
                assert not has_ended or condition(), f"{self.label} ended without {what}"
            assert time.monotonic() < deadline, f"{self.label} hangs without {what}:\n{self.screen}"
        return result

    def expect(self, pattern):
        """Waits until the screen matches. A final $ means that nothing follows."""
        return self._draw_until(lambda: re.search(pattern, self.screen), pattern)

    def press(self, keys):
        os.write(self._keyboard, keys.encode())

    def reply(self, pattern, line):
        """Types a line once the screen ends with the pattern."""
        self.expect(pattern + "$")
        self.press(line + "\r")

    def wait(self):
        """Where the program would swallow keys for a while before it ends, leaves at once with Esc."""

        def has_ended():
            return self.process.poll() is not None

        self._draw_until(lambda: has_ended() or SWALLOWING in self.output, "an exit")
        if not has_ended():
            self.press(ESCAPE)
        self._draw_until(has_ended, "an exit")
        while self._draw():
            pass
        return self.process.returncode

    def hang_up(self):
        if self._keyboard is not None:
            os.close(self._keyboard)
            self._keyboard = None

    def close(self):
        print(f"{self.label}'s screen:\n{self.screen}")
        self.process.kill()
        self.process.wait()
        self.hang_up()
        os.close(self._device)
