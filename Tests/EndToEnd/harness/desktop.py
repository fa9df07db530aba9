"""A desktop of one test's own: an X server, a window manager and a bus, with a keyboard and a camera."""

import io
import os
import secrets
import signal
import subprocess

from PIL import Image

from .files import wait_until
from .run import PATIENCE

SIZE = 1100, 780
# No service is started on demand, so nothing of the real desktop is reached.
BUS = """<busconfig><type>session</type><listen>unix:abstract={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class Desktop:
    def __init__(self, world, label):
        self._world = world
        self.folder = world.folder / f"{label}-desktop"
        self.folder.mkdir(mode=0o700)
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LANG": "C.UTF-8"}
        screen = ["-screen", "0", "{}x{}x24".format(*SIZE), "-noreset", "-nolisten", "tcp"]
        display = ":" + self._first_line("Xvfb", "-displayfd", "1", *screen)
        (self.folder / "bus.conf").write_text(BUS.format(secrets.token_hex(8)))
        self.bus = self._first_line("dbus-daemon", "--config-file", self.folder / "bus.conf", "--print-address")
        buses = ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"]
        self.variables = dict.fromkeys(buses, self.bus) | {
            "DISPLAY": display,
            "GSK_RENDERER": "cairo",
            "GSETTINGS_BACKEND": "memory",
            "XDG_RUNTIME_DIR": str(self.folder),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
        }
        self.environment |= self.variables
        self.start("/usr/libexec/at-spi2-registryd")
        self._first_line("openbox", "--startup", "echo ready")

    def start(self, *command, environment=None, **options):
        options |= {"env": environment or self.environment, "cwd": self.folder, "stdin": subprocess.DEVNULL}
        process = subprocess.Popen(command, start_new_session=True, **options)
        self._world.cleanup.callback(self._end, process)
        return process

    @staticmethod
    def _end(process):
        if process.poll() is None:
            # An X server has a lock file to remove, and a stopped engine hears nothing but SIGKILL.
            os.killpg(process.pid, signal.SIGTERM if process.args[0] == "Xvfb" else signal.SIGKILL)
            process.wait()

    def title(self):
        """Of the window that has the focus."""
        return self.run("xdotool", "getactivewindow", "getwindowname").decode().strip()

    def _first_line(self, *command):
        return self.start(*command, stdout=subprocess.PIPE, text=True).stdout.readline().strip()

    def run(self, *command):
        return subprocess.run(
            list(map(str, command)), env=self.environment, stdout=subprocess.PIPE, timeout=PATIENCE
        ).stdout

    def keys(self, *names):
        self.run("xdotool", "key", *names)

    def type(self, text):
        self.run("xdotool", "type", "--delay", 4, "--", text)

    def copy(self, text):
        (self.folder / "copied").write_text(text)
        self.start("xclip", "-quiet", "-selection", "clipboard", self.folder / "copied", stderr=subprocess.DEVNULL)
        wait_until(lambda: self.run("xclip", "-selection", "clipboard", "-out") == text.encode())

    def photograph(self):
        grab = "import sys; from PIL import ImageGrab; ImageGrab.grab().save(sys.stdout.buffer, 'BMP')"
        return Image.open(io.BytesIO(self.run("/usr/bin/python3", "-c", grab)))

    def shows(self, colour):
        """Whether a patch of the screen has about that colour."""
        screen = self.photograph().resize((110, 78), Image.Resampling.NEAREST)
        return sum(all(abs(a - b) < 12 for a, b in zip(pixel, colour, strict=True)) for pixel in screen.getdata()) > 20
