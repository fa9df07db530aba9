"""kill -9 of either side at random moments of add, sync and move. --kills sets how many; each is its own seed."""

import random
import time
from itertools import count

import pytest
from harness.couple import SAFE, move, opened, quoted, start_move, succeed, visit
from harness.files import MIB, STOCK, noise, read_tree, write_tree
from harness.machine import World
from harness.run import Status

LOAD = {f"load/{number}.bin": noise(1 + number * 997, seed=number) for number in range(120)}
LOAD["load/60-film.bin"] = noise(12 * MIB)


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--kills")))


def read_back(world, first, second, before=(), words=None):
    """What the second can export once both have synced. Every item must authenticate on both."""
    with visit(first, second, f"open {SAFE} --allow export", words=words) as (firsts, seconds):
        for command in (*before, "sync", "verify"):
            firsts.do(command)
        assert firsts.items() == seconds.items()
        seconds.do(f"export * {quoted(world.folder)}/out")
    return read_tree(world.folder / "out")


class Add:
    """Ana adds LOAD, and it flows to Ben."""

    def __init__(self, world, stages):
        self.world, self.source = world, stages["source"]
        self.ana, self.ben = map(world.copy, stages["before"])
        self.runs = opened(self.ana, self.ben)
        self.runs[0].send(f"add {quoted(self.source)}", "sync")

    def finish(self):
        self.runs[0].expect("done", command="sync", ok=True)

    def check(self):
        was_added = self.runs[0].seen("done", command="add", ok=True)
        again = [] if was_added else [f"add {quoted(self.source)}"]
        assert read_back(self.world, self.ana, self.ben, again) == STOCK | LOAD


class Sync:
    """A closed sync brings Ben the items that he lacks, and a removal."""

    def __init__(self, world, stages):
        self.world = world
        self.ana, self.ben = map(world.copy, stages["uneven"])
        listen, connect = world.routes()
        self.runs = [self.ana.start("sync", *listen), self.ben.start("sync", *connect)]
        for run in self.runs:
            run.expect("waiting")

    def finish(self):
        succeed(self.runs)
        assert self.ben.item_files().keys() == self.ana.item_files().keys()

    def check(self):
        expected = STOCK | LOAD
        del expected["letter.txt"]
        assert read_back(self.world, self.ana, self.ben) == expected


class Move:
    """Ana moves to a laptop."""

    def __init__(self, world, stages):
        self.world = world
        self.ana, self.ben, self.laptop = map(world.copy, stages["even"])
        *self.runs, code = start_move(self.ana, self.laptop)
        self.runs[0].send(code)

    def finish(self):
        succeed(self.runs)

    def check(self):
        if (self.ana.home / "key").exists():
            move(self.ana, self.laptop)
        else:
            self.ana.start("list").failure(Status.FAILED)  # Any command finishes the erasing.
        assert self.ana.stored() == {}
        assert read_back(self.world, self.laptop, self.ben, words="new-machine") == STOCK | LOAD


@pytest.fixture(scope="module")
def stages(program, tmp_path_factory, prepared_couple):
    """The homes from which each activity starts."""
    with World(program, tmp_path_factory.mktemp("stages")) as world:
        source = write_tree(world.folder, LOAD) / "load"
        ana, ben = map(world.copy, prepared_couple)
        with visit(ana, ben) as (anas, _):
            anas.do(f"add {quoted(source)}")
            letter = anas.items()["letter.txt"]["id"]
        poorer, richer = world.copy(ben, "poorer"), world.copy(ana, "richer")
        for name in poorer.item_files().keys() - prepared_couple[1].item_files().keys():
            next(poorer.home.glob(f"*/safes/*/items/{name}")).unlink()
        richer.run("remove", SAFE, letter, "--yes")
        even = (ana, ben, world.person("laptop"))
        return {"source": source, "before": prepared_couple, "even": even, "uneven": (richer, poorer)}


@pytest.fixture(scope="module")
def durations(program, tmp_path_factory, stages):
    """How long each activity takes here when it is left alone, so that the kills fall inside it."""
    result = {}
    for activity in (Add, Sync, Move):
        with World(program, tmp_path_factory.mktemp("timing")) as world:
            under_way, start = activity(world, stages), time.monotonic()
            under_way.finish()
            result[activity] = time.monotonic() - start
    return result


def is_over(run):
    return run.seen("moved") or run.seen("done", command="sync", ok=True) or run.process.poll() == Status.DONE


def test_nothing_is_lost_to_a_kill(program, world, stages, durations, seed):
    activity, victim = (Add, Sync, Move)[seed % 3], seed // 3 % 2
    moments, window = random.Random(seed), durations[activity]
    for attempt in count():
        with World(program, world.folder / str(attempt)) as fresh:
            under_way = activity(fresh, stages)
            moment = moments.uniform(0, window)
            time.sleep(moment)
            if any(map(is_over, under_way.runs)):
                window = moment  # A kill after the end would prove nothing.
                continue
            under_way.runs[victim].kill()
            # A survivor that had not met the other yet would wait for its timeout.
            survivor = under_way.runs[1 - victim]
            survivor.process.terminate()
            assert survivor.wait() in (Status.DONE, Status.FAILED, Status.REFUSED, Status.CUT_OFF)
            under_way.check()
            return
