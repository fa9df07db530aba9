"""What the extended handshake adds to an opening, beside the released program's."""

import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import report
from hosts import Argument, require
from safe import Couple
from workbench import Bench

ROOT = Path(__file__).parents[2]


def time_meeting(couple: Couple, is_post_quantum: bool) -> float:
    with couple.open() as safe:
        status = safe.second.ask("status", "status")
        require(status.get("post_quantum", False) or not is_post_quantum, "the opening did not use ML-KEM")
        return safe.seconds_to_meet


def handshake(bench: Bench) -> None:
    released = sorted(ROOT.glob(".build/released/*/pairsafe"))
    found = subprocess.run([ROOT / "Scripts/ml-kem.sh", "--fetch"], stdout=subprocess.PIPE, text=True)
    require(released and found.returncode == 0, "this row needs 'make released', and a libcrypto with ML-KEM")
    programs: dict[str, list[Argument]] = {
        "release 1": [released[0]],
        "the system's libcrypto": [bench.program],
        "ML-KEM": ["env", f"LD_LIBRARY_PATH={found.stdout.strip()}", bench.program],
    }
    with ExitStack() as stack:
        couples = {name: Couple(bench, stack.enter_context(bench.scratch()), each) for name, each in programs.items()}
        for couple in couples.values():
            couple.pair()
            with couple.create():
                pass
        times = bench.interleave(
            {name: partial(time_meeting, each, name == "ML-KEM") for name, each in couples.items()}
        )
    for name in list(programs)[1:]:
        report.row(f"dialling to open safe, with {name}", times[name], {"release 1": times["release 1"]})
