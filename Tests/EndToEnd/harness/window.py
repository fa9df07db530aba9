"""pairsafe-desktop, as someone with a screen reader and a keyboard uses it."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from gi.repository import Gio, GLib

from .desktop import Desktop
from .run import PATIENCE

ATSPI = "org.a11y.atspi."
REGISTRY = ATSPI + "Registry"
FOCUSED, SENSITIVE = 12, 24
SHAPES = {"narrow": (370, 720), "wide": (1040, 720)}


class Node(NamedTuple):
    address: tuple
    name: str
    role: str
    state: int

    def has(self, bit):
        return bool(self.state >> bit & 1)


class Window:
    def __init__(self, machine, *options, launcher=(), variables=None, desktop=None):
        self.machine = machine
        self.desktop = desktop or Desktop(machine.world, machine.label)
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        self.bus = Gio.DBusConnection.new_for_address_sync(self.desktop.bus, flags, None, None)
        self._until(self._applications, "the accessibility registry", lambda found: found is not None)
        environment = machine.environment | self.desktop.variables | (variables or {})
        program = machine.program.with_name("pairsafe-desktop")
        self.process = self.desktop.start(*launcher, program, "--interface", "lo", *options, environment=environment)

    def _call(self, address, method, arguments=None):
        interface, _, member = method.rpartition(".")
        return self.bus.call_sync(*address, interface, member, arguments, None, 0, 5000, None).unpack()

    def _applications(self):
        return self._call((REGISTRY, "/org/a11y/atspi/accessible/root"), ATSPI + "Accessible.GetChildren")[0]

    def _walk(self, address):
        name = GLib.Variant("(ss)", (ATSPI + "Accessible", "Name"))
        yield Node(
            address,
            self._call(address, "org.freedesktop.DBus.Properties.Get", name)[0],
            self._call(address, ATSPI + "Accessible.GetRoleName")[0],
            self._call(address, ATSPI + "Accessible.GetState")[0][0],
        )
        for child in self._call(address, ATSPI + "Accessible.GetChildren")[0]:
            yield from self._walk(child)

    def nodes(self):
        return [node for application in self._applications() for node in self._walk(application)]

    def _until(self, look, wanted, is_good=bool):
        deadline, seen = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            try:
                if is_good(seen := look()):
                    return seen
            except GLib.Error:  # What was being read has just left the screen.
                pass
            time.sleep(0.05)
        self.picture(f"failure-{os.getpid()}-{int(deadline)}", shapes={"as-is": None})
        named = [f"{node.role}: {node.name}" for node in self.nodes() if node.name[:3] not in ("", "Gtk", "Adw")]
        raise AssertionError(f"{self.machine.label} waited for {wanted}, and has {named}")

    def texts(self):
        return [node.name for node in self.nodes() if node.name and not node.name.startswith(("Gtk", "Adw"))]

    def cells(self):
        return [node.name for node in self.nodes() if node.role in ("grid cell", "table cell")]

    def find(self, text, is_wanted=lambda node: True):
        """The last node whose name starts so."""
        return self._until(lambda: [n for n in self.nodes() if n.name.startswith(text) and is_wanted(n)], repr(text))[
            -1
        ]

    def lose(self, text):
        self._until(lambda: not any(text in name for name in self.texts()), f"{text!r} to go")

    def button(self, label):
        return self.find(label, lambda node: node.role in ("button", "push button") and node.has(SENSITIVE))

    def press(self, label):
        self._call(self.button(label).address, ATSPI + "Action.DoAction", GLib.Variant("(i)", (0,)))

    def act(self, name):
        """As the menu does."""
        address = self.find("pairsafe", lambda node: node.role in ("frame", "window")).address
        count = len(self._call(address, ATSPI + "Action.GetActions")[0])
        names = [self._call(address, ATSPI + "Action.GetName", GLib.Variant("(i)", (n,)))[0] for n in range(count)]
        self._call(address, ATSPI + "Action.DoAction", GLib.Variant("(i)", (names.index("win." + name),)))

    def tab_to(self, label):
        def arrived():
            self.desktop.keys("Tab")
            time.sleep(0.1)
            return any(node.name == label and node.has(FOCUSED) for node in self.nodes())

        self._until(arrived, f"the focus on {label!r}")

    def close(self):
        """Returns the desktop, which is now free."""
        self.desktop.keys("ctrl+q")
        assert self.process.wait(PATIENCE) == 0
        return self.desktop

    def fill(self, label, *texts):
        """Types into the form's fields, from the one that has the focus, and ends each with Enter."""
        self.find(label, lambda node: node.role != "label" and node.has(SENSITIVE))
        for text in texts:
            self.desktop.keys("ctrl+a")
            self.desktop.type(text)
            self.desktop.keys("Return")

    def choose(self, title, path):
        """In the file chooser."""
        self._until(lambda: self.desktop.title() == title, "the chooser")
        self.find("Cancel")
        # The chooser's completion would change a path while it is being typed.
        self.desktop.copy(str(path))
        time.sleep(0.5)
        self.desktop.keys("ctrl+l", "ctrl+a", "ctrl+v")

        def enter():
            time.sleep(0.5)
            if self.desktop.title() != title:
                return True
            self.desktop.keys("Return")
            return False

        self._until(enter, "the chooser to close")

    def unlock(self):
        self.fill("Passphrase", self.machine.passphrase)
        self.find("Hello")

    def engine(self):
        return int(Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()[0])

    def picture(self, name, shapes=SHAPES):
        """With SCREENSHOTS=FOLDER, saves the screen there, wide and narrow."""
        if folder := os.environ.get("SCREENSHOTS"):
            for shape, size in shapes.items():
                if size:
                    self.desktop.run("xdotool", "getactivewindow", "windowsize", *size)
                time.sleep(0.7)
                self.desktop.photograph().save(Path(folder) / f"{name}-{shape}.png")


def windows(first, second, **options):
    return [
        Window(machine, *route, **options) for machine, route in zip((first, second), first.world.routes(), strict=True)
    ]
