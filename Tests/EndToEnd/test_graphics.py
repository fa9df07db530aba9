"""How pictures are drawn where the terminal's word cannot be trusted."""

import re
import subprocess

import pytest
from harness.files import noise
from harness.pictures import UPRIGHT, encoded, quarters
from harness.run import Status
from harness.viewing import ATTRIBUTES_QUESTION, CELL_QUESTION, KITTY, PLAIN, PROMPT, viewing
from PIL import Image

pytestmark = pytest.mark.unsanitized("a confined decoder")
FLAG = {"flag": encoded(quarters(), "JPEG")}
# What tmux 3.5 answers, whatever the terminal around it can do.
TMUX = {CELL_QUESTION: "\x1b[6;32;16t", ATTRIBUTES_QUESTION: "\x1b[?1;2;4c"}
STARTS = {"kitty": b"\x1b_Ga=T", "iterm2": b"\x1b]1337;File=", "sixel": b"\x1bP"}


def kinds_drawn(terminal, command):
    before = len(terminal.output)
    terminal.enter(command)
    terminal.status("JPEG")
    kinds = {kind for kind, start in STARTS.items() if start in terminal.output[before:]}
    kinds |= {"blocks"} if terminal.coloured() else set()
    terminal.leave()
    return kinds


def test_a_picture_appears_in_a_real_tmux(world, couple):
    tmux = ["tmux", "-S", world.folder / "tmux", "-f", "/dev/null", "-T", "RGB"]
    world.cleanup.callback(subprocess.run, [*tmux, "kill-server"])
    launcher = [*tmux, "start-server", ";", "set", "-g", "status", "off", ";", "new-session"]
    anas, _ = viewing(couple, FLAG, launcher=launcher)
    anas.enter("view flag")
    anas.status("JPEG")
    anas.until(lambda: anas.coloured() and anas.quarters() == UPRIGHT)


def test_the_sixel_that_tmux_claims_is_not_believed(couple):
    anas, _ = viewing(couple, FLAG, answers=TMUX)
    assert kinds_drawn(anas, "view flag") == {"blocks"}


def test_a_sixel_picture_is_kept_short_enough_for_tmux(couple):
    busy = encoded(Image.frombytes("RGB", (2_000, 1_400), noise(2_000 * 1_400 * 3)), "JPEG")
    anas, _ = viewing(couple, {"busy": busy}, answers=TMUX, options=["--graphics", "sixel"])
    assert kinds_drawn(anas, "view busy") == {"sixel"}
    (picture,) = re.findall(rb"\x1bP[^\x1b]*", anas.output)
    assert 1 << 19 < len(picture) < 1 << 20


def test_a_command_overrules_the_option_which_overrules_the_variable(couple):
    anas, _ = viewing(couple, FLAG, answers=KITTY, options=["--graphics", "iterm2"], PAIRSAFE_GRAPHICS="sixel")
    assert kinds_drawn(anas, "view flag") == {"iterm2"}
    assert kinds_drawn(anas, "view flag --graphics auto") == {"kitty"}
    assert kinds_drawn(anas, "browse flag --graphics Blocks") == {"blocks"}


def test_the_variable_overrules_the_terminal_and_a_wrong_choice_is_named(couple):
    anas, _ = viewing(couple, FLAG, answers=PLAIN, PAIRSAFE_GRAPHICS="sixel")
    assert kinds_drawn(anas, "view flag") == {"sixel"}
    anas.enter("view flag --graphics ascii")
    anas.expect(rf'(?s)sixel, blocks, not "ascii".*{PROMPT}$')
    assert "--graphics" in couple[1].start("open", "--graphics", "ascii", "--interface", "lo").failure(Status.USAGE)
