"""A terminal that answers questions about graphics as a real one would, and whose colours can be read."""

import re
import select
import termios

from .couple import SAFE, quoted
from .files import write_tree
from .pictures import BLUE, GREEN, GREY, RED, YELLOW
from .terminal import Terminal

PROMPT = f"{SAFE}>"
UP, DOWN, RIGHT, LEFT, END, PAGE_DOWN = (f"\x1b[{key}" for key in ("A", "B", "C", "D", "F", "6~"))
FOCUS_IN, FOCUS_OUT = "\x1b[I", "\x1b[O"
KITTY_QUESTION, ATTRIBUTES_QUESTION, CELL_QUESTION = b"a=q", b"\x1b[c", b"\x1b[16t"
SMALL_CELLS = {CELL_QUESTION: "\x1b[6;12;6t"}
PLAIN = {**SMALL_CELLS, ATTRIBUTES_QUESTION: "\x1b[?62;22c"}
SIXEL = {**SMALL_CELLS, ATTRIBUTES_QUESTION: "\x1b[?62;4;22c"}
KITTY = {KITTY_QUESTION: "\x1b_Gi=31;OK\x1b\\", **PLAIN}


class Decoder:
    """Stands before pyte, which would print pictures and kitty's question as text."""

    def __init__(self, stream, answer):
        self._stream = stream
        self._answer = answer
        self._held = b""

    def feed(self, data):
        is_inside_picture = re.match(rb"\x1b[_P\]]", self._held) and not self._held.endswith(b"\x1b")
        if is_inside_picture and not re.search(rb"[\x1b\x07]", data):
            self._held += data
            return
        data = self._held + data
        unfinished = re.search(rb"\x1b(\[[0-?]*|[_P\]][^\x1b\x07]*\x1b?)?\Z", data)
        cut = unfinished.start() if unfinished else len(data)
        data, self._held = data[:cut], data[cut:]
        self._answer(data)
        self._stream.feed(re.sub(rb"\x1b[_P\]][^\x1b\x07]*(\x1b\\|\x07)", b"", data))


class Viewing(Terminal):
    def __init__(self, label, command, environment, answers):
        super().__init__(label, command, environment)
        self._answers = answers
        self._stream = Decoder(self._stream, self._answer)

    def _answer(self, data):
        self.press("".join(answer for question, answer in self._answers.items() if question in data))

    def _draw(self):
        """Takes all that is waiting: looking at the screen after each piece of a picture is slow."""
        has_drawn = super()._draw()
        while select.select([self._keyboard], [], [], 0)[0]:
            super()._draw()
        return has_drawn

    def until(self, condition):
        return self._draw_until(condition, "the expected screen")

    def enter(self, command):
        self.reply(PROMPT, command)

    def status(self, pattern):
        """Waits for the status line, which is drawn last."""
        return self.expect(f"{pattern}.* is here$")

    def leave(self):
        self.press("q")
        self.expect(rf"\A{PROMPT}$")

    def resize(self, rows, columns):
        self._screen.resize(rows, columns)
        termios.tcsetwinsize(self._device, (rows, columns))

    def colour_at(self, row, column):
        """The test colour that a cell shows, or None."""
        cell = self._screen.buffer[row][column]
        shown = cell.fg if cell.data == "█" else cell.bg
        return nearest(bytes.fromhex(shown)) if re.fullmatch("[0-9a-f]{6}", shown) else None

    def coloured(self, columns=None):
        places = [
            (row, column) for row in range(self._screen.lines) for column in columns or range(self._screen.columns)
        ]
        return {place: colour for place in places if (colour := self.colour_at(*place))}

    def extent(self):
        """The rows and the columns of the one picture on the screen."""
        rows, columns = zip(*self.coloured(), strict=True)
        return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)

    def quarters(self):
        rows, columns = self.extent()
        return [
            self.colour_at(rows[len(rows) * y // 4], columns[len(columns) * x // 4]) for y in (1, 3) for x in (1, 3)
        ]

    def colour_above(self, name):
        """The colour in the middle of the tile with this name."""
        for row, line in enumerate(self._screen.display[:-1]):
            if name in line:
                return self.colour_at(row - 2, line.index(name) + len(name) // 2)
        return None


def nearest(pixel):
    def is_near(colour):
        return all(abs(seen - wanted) < 48 for seen, wanted in zip(pixel, colour, strict=False))

    return next(filter(is_near, (RED, GREEN, BLUE, YELLOW, GREY)), tuple(pixel))


def viewing(couple, files, answers=PLAIN, options=(), launcher=(), **variables):
    """Ana at a terminal, once she has received these files from Ben, who is a script."""
    ana, ben = couple
    listen, connect = ana.world.routes()
    command = [*launcher, ana.world.program, "open", "--passphrase-file", ana.passphrase_file, *listen, *options]
    anas = Viewing(ana.label, command, {**ana.environment, "COLORTERM": "truecolor", **variables}, answers)
    ana.world.cleanup.callback(anas.close)
    bens = ben.start("open", *connect)
    anas.expect(PROMPT + "$")
    bens.expect("opened")
    give(bens, ana.world.folder / "given", files)
    return anas, bens


def refusal(terminal, name):
    """Why the item is not shown."""
    terminal.enter(f"view {name}")
    return " ".join(terminal.expect(rf"(?s){name} cannot be shown\.(.*){PROMPT}$").group(1).split())


def give(run, folder, files):
    write_tree(folder, files)
    run.do("add " + " ".join(sorted({quoted(folder / name.split("/")[0]) for name in files})))
    run.do("sync")
