"""Makes the frozen samples of a new format version: "freeze.py PROGRAM Tests/Samples/N". Old ones are never remade."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from harness.couple import meet, opened, pair, quoted, succeed, visit
from harness.files import MIB, noise, wait_until, write_tree
from harness.machine import World
from harness.ml_kem import ml_kem_environment
from harness.run import PATIENCE, Status
from harness.second import PROTOCOL
from PIL import Image

CONTENTS = {
    "letter.txt": "Meet me at the café by the old lighthouse.\n".encode(),
    "empty": b"",
    "Rome/two-chunks": noise(66_000),
    "blurry": noise(300, seed=1),
}
NOTE = "correct horse"
FORGONE = {"selfie": b"Imported, and then removed.\n"}
SECRETS = {"pin": "480291", "duress-pin": "736104", "decoy": "nothing to see", "duress": "under the gun"}
# The second implementation, with the one secret that a replay needs made known: its handshake key is all ones.
KNOWN_KEY = """
import os, sys, types
from reference import cli, handshake
handshake.os = types.SimpleNamespace(urandom=lambda count: bytes([1] * count))
sys.exit(cli.main())
"""


def fill(world, ana, ben, name, *options):
    """Each kind of record, a removal, and items from both sides and from before and after a rekey."""
    source = write_tree(world.folder / name, CONTENTS | {"gone": b"removed"})
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2024:06:01 14:05:59"}
    Image.radial_gradient("L").resize((64, 64)).convert("RGB").save(source / "Rome/sun.jpg", exif=exif)
    with visit(ana, ben, " ".join(["create", name, *options])) as (anas, bens):
        anas.do(f"add {quoted(source)}/letter.txt {quoted(source)}/gone {quoted(source)}/blurry")
        anas.do("sync")
        anas.send("rekey")
        for run in anas, bens:
            run.answer("rekey")
        assert anas.expect("done", command="rekey")["ok"]
        bens.do(f"add {quoted(source)}/Rome {quoted(source)}/empty")
        bens.do("sync")
        for command in "mv letter.txt Papers/", "album add Best sun.jpg", "trash blurry", "rm --yes gone":
            anas.do(command)
        for run, text in (anas, "first draft"), (bens, NOTE):
            run.do(f"note wifi '{text}'")
            run.do("sync")
        for command in "search lighthouse", "similar --list", "ls --taken 2024":
            anas.do(command)
    return source


def leave_loose_ends(world, ana, ben, safe):
    """An add that was cut short, a removal that Ana did not witness, and a drop that she discarded after a sync."""
    source = write_tree(world.folder / f"loose-{safe}", {"unseen": b"Bring me back\n", "regret": b"Oops", "film": b""})
    os.truncate(source / "film", 4096 * MIB)
    anas, bens = opened(ana, ben, f"open {safe}")
    anas.do(f"add {quoted(source)}/unseen")
    anas.do("sync")
    unseen = anas.items()["unseen"]["id"]
    anas.send(f"add {quoted(source)}/film {quoted(source)}/regret")
    wait_until(lambda: any(event["done"] > MIB for event in anas.seen("progress", activity="adding")))
    bens.kill()
    anas.wait()
    ben.run("remove", safe, unseen, "--yes")
    ana.run("drop", safe, source / "regret")
    succeed(meet(ana, "sync", ben))
    ana.run("drop", safe, "--discard")


def go_hybrid(ana, ben, safe):
    """Only after the recorded visit, since a replay cannot repeat ML-KEM's randomness."""
    for machine in ana, ben:
        machine.environment |= ml_kem_environment()
    with visit(ana, ben, f"open {safe}") as (anas, _):
        anas.do("policy nearby on")


def live_in(world, ana, ben):
    """The memory of an import, a turned picture, dates, and a refusal in the log."""
    listen, connect = world.routes()
    anas = ana.terminal("open", "standard", "--passphrase-file", ana.passphrase_file, *listen)
    bens = ben.start("open", "standard", *connect)
    for command, answer in [
        (f"import {quoted(write_tree(world.folder / 'phone', FORGONE))}", "Imported"),
        ("rm --yes phone", "Removed"),
        ("date 1987-06-14 sun.jpg", "Gave"),
        ("export sun.jpg nowhere", "Waiting"),
    ]:
        anas.reply("standard>", command)
        anas.expect(answer)
    bens.answer("export", "no")
    anas.reply("standard>", "view sun.jpg")
    anas.expect(r"\A(?!(?s:.*)Imported)(?s:.*)sun.jpg")
    anas.press("r")
    time.sleep(1)
    bens.do("sync")
    bens.finish()
    anas.wait()


def record_visit(world, ana, ben):
    """What the program says to the second implementation, from the handshake to the lock."""
    heard = {"program": bytearray(), "peer": bytearray()}

    def relay(source, sink, name):
        while data := source.recv(65536):
            heard[name] += data
            sink.sendall(data)

    anas = ana.start("open", "standard", "--listen", "127.0.0.1:0")
    with socket.create_server(("127.0.0.1", 0)) as server:
        route = ["--connect", f"127.0.0.1:{server.getsockname()[1]}"]
        secrets = ["--home", ben.home, "--passphrase-file", ben.passphrase_file]
        port = anas.expect("waiting")["port"]
        command = [sys.executable, "-B", "-c", KNOWN_KEY, "open", "standard", *route, *secrets]
        peer = subprocess.Popen(command, cwd=PROTOCOL / "python")
        near, far = server.accept()[0], socket.create_connection(("127.0.0.1", port))
        for ends in (near, far, "peer"), (far, near, "program"):
            threading.Thread(target=relay, args=ends, daemon=True).start()
        anas.expect("opened")
        assert anas.finish() == peer.wait(PATIENCE) == Status.DONE
    return {name: data.hex() for name, data in heard.items()}


def freeze(world, samples):
    ana, ben = world.person("ana"), world.person("ben")
    pair(ana, ben)
    source = fill(world, ana, ben, "standard")
    fill(world, ana, ben, "strict", "--strict")
    write_tree(samples / "secrets", {name: f"{text}\n".encode() for name, text in SECRETS.items()})
    (samples / "visit.json").write_text(json.dumps(record_visit(world, ana, ben), indent=2) + "\n")

    live_in(world, ana, ben)
    for safe in "standard", "strict":
        if safe == "strict":
            go_hybrid(ana, ben, safe)
        leave_loose_ends(world, ana, ben, safe)
        ana.run("drop", safe, write_tree(world.folder, {"ticket.txt": b"Platform 9\n"}) / "ticket.txt")
    with (samples / "ana.backup").open("wb") as backup:
        # Through a pipe, so that no path of the computer that made the samples is in them.
        command = [world.program, "backup", "-", "--passphrase-file", ana.passphrase_file]
        subprocess.run(command, env=ana.environment, stdout=backup, stderr=subprocess.DEVNULL, check=True)
    cards = [card["text"] for card in ana.run("cards", 2, 3).seen("card")]
    (samples / "secrets/cards").write_text("\n".join(cards[1:]) + "\n")

    ana.run("intruder", "on", "--after", 1, "--input", "lavfi:color=red:size=64x48", "--yes")
    assert ana.text("list", "--passphrase-file", samples / "secrets/decoy").returncode == Status.WRONG_PASSPHRASE

    def guard(*command, secret, more=()):
        ben.run(*command, "--secret-file", samples / "secrets" / secret, *more)

    guard("decoy", "set", secret="decoy")
    guard("duress", "set", secret="duress")
    guard("pin", "set", secret="pin")
    guard("duress", "set", "--pin", secret="duress-pin", more=["--pin-file", samples / "secrets/pin"])

    for machine in ana, ben:
        shutil.copytree(machine.home, samples / machine.label, ignore=shutil.ignore_patterns("lock*", "incoming"))
        shutil.copy(machine.passphrase_file, samples / "secrets" / machine.label)
    shutil.copy(world.folder / "ticket.txt", source)
    (source / "Papers").mkdir()
    os.rename(source / "letter.txt", source / "Papers/letter.txt")
    (source / "gone").unlink()
    (source / "wifi").write_text(NOTE)
    shutil.copytree(source, samples / "contents")


if __name__ == "__main__":
    program, samples = (Path(argument).resolve() for argument in sys.argv[1:])
    samples.mkdir()
    with tempfile.TemporaryDirectory() as folder, World(program, Path(folder)) as world:
        freeze(world, samples)
