"""A program that compiled against a released library still compiles. "make compatibility" makes the dumps."""

import json
import subprocess
from pathlib import Path

import pytest

BUILD = Path(__file__).parents[2] / ".build"
RELEASES = sorted(BUILD.glob("released/*/api.json"))
# docs/compatibility.md tells programs to give each switch a default.
ALLOWED = "has been added as a new enum case"


def declarations(node):
    yield node
    for child in node.get("children", []):
        yield from declarations(child)


def public_part(dump):
    api = json.loads(dump.read_text())
    for node in declarations(api["ABIRoot"]):
        if "children" in node:
            node["children"] = [child for child in node["children"] if not child.get("isInternal")]
    return api


def breaks(old, new, folder):
    command = ["swift", "api-digester", "-diagnose-sdk"]
    for name, api in ("old.json", old), ("new.json", new):
        (folder / name).write_text(json.dumps(api))
        command += ["-input-paths", folder / name]
    report = subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    return [line for line in report.splitlines() if line and not line.startswith("/*") and not line.endswith(ALLOWED)]


@pytest.fixture
def present():
    return public_part(BUILD / "bin/api.json")


def test_no_released_declaration_has_changed(present, tmp_path):
    assert RELEASES
    for release in RELEASES:
        assert breaks(public_part(release), present, tmp_path) == []


def test_a_lost_method_is_noticed(present, tmp_path):
    (safe,) = (node for node in present["ABIRoot"]["children"] if node["name"] == "OpenSafe")
    safe["children"] = [child for child in safe["children"] if child["name"] != "waitUntilLocked"]
    assert breaks(public_part(RELEASES[0]), present, tmp_path) == ["Func OpenSafe.waitUntilLocked() has been removed"]
