"""An open safe whose link is taken up by a large item."""

from .contents import EXPORTING
from .couple import opened, quoted
from .files import MIB, wait_until, write_large
from .slow import FIRST, SlowLink

RATE = 256_000
# At that rate it takes longer than any test waits, so it arrives only once the link is freed.
FILM_MEBIBYTES = 16
FILM = "Rome/film.bin"


class Busy:
    """Ana has added FILM, and it is on its way to Ben."""

    def __init__(self, world, couple):
        self._world = world
        self.link = SlowLink(world, RATE)
        self.anas, self.bens = self.runs = opened(*couple, EXPORTING)
        self.film = self.add_film(self.anas, FILM)

    def add_film(self, run, name):
        path = write_large(self._world.folder / "films" / name, FILM_MEBIBYTES)
        run.do(f"add --name {name} {quoted(path)}")
        self.let_pass(RATE // 4, sender=self.runs.index(run))
        return path.read_bytes()

    def let_pass(self, count=MIB, sender=FIRST, unless=lambda: False):
        """Waits for that many more bytes of the film to cross."""
        end = self.link.carried[sender] + count
        wait_until(lambda: unless() or self.link.carried[sender] >= end)

    def free(self):
        self.link.rate = None
