"""Holds Sources to the rules in docs/architecture.md. Each rule is also shown a file that breaks it."""

import re
from collections import defaultdict
from pathlib import PurePath

import pytest
from swift_sources import SourceFile, read_all

# From the top down. Each may use only what comes after it.
MODULES = [
    "PairSafeDesktop",
    "PairSafeCommand",
    "PairSafeEngine",
    "PairSafeBrowsing",
    "PairSafeMedia",
    "PairSafeSandbox",
    "PairSafe",
    "PairSafeStore",
    "PairSafeNetwork",
    "PairSafeSystem",
    "PairSafeProtocol",
    "PairSafeCrypto",
    "PairSafeBase",
    "PairSafeWordlist",
    "PairSafeWire",
]
FOLDERS = ["API", "Diagnosis", "Machine", "Operations", "Session", "Items", "Keys", "Sync", "Link", "Calls"]
SHARED = "shared"


def layer(file):
    return SHARED if "Values" in file.path.parts or "Wording" in file.path.parts else file.path.parts[1]


def library(files):
    return [file for file in files if file.module == "PairSafe"]


def imports_that_point_up(files):
    for file in files:
        for module in file.imported & set(MODULES[: MODULES.index(file.module)]):
            yield f"{file.path} imports {module}"


def io_in_the_protocol(files):
    for file in files:
        if file.module == "PairSafeProtocol":
            for module in file.imported & {"Glibc", "Foundation", "Dispatch", "CLinux"}:
                yield f"{file.path} imports {module}"


def references_that_point_up(files):
    order = [*FOLDERS, SHARED]
    homes = {name: layer(file) for file in library(files) for name in file.declared}
    for file in library(files):
        for name in file.named & homes.keys():
            if order.index(homes[name]) < order.index(layer(file)):
                yield f"{file.path} names {name}, from {homes[name]}"


def extensions_away_from_home(files):
    homes = {name: file for file in library(files) for name in file.declared if layer(file) != SHARED}
    for file in library(files):
        for name in file.extended & homes.keys():
            if homes[name].path.parent != file.path.parent:
                yield f"{file.path} extends {name}, from {homes[name].path.parent}"


def names_with_two_meanings(files):
    homes = defaultdict(list)
    for file in files:
        for name in file.declared:
            homes[name].append(str(file.path))
    yield from (f"{name} is in {' and '.join(paths)}" for name, paths in homes.items() if len(paths) > 1)


def public_outside_the_api(files):
    for file in files:
        if re.search(r"\bpublic ", file.code) and file.path.parts[:2] != ("PairSafe", "API"):
            yield f"{file.path} declares something public"


def strictness_outside_the_keys(files):
    for file in library(files):
        if layer(file) in {"Operations", "Session", "Items", "Sync"} and re.search(
            r"\b(isStrict|StrictKeys)\b", file.code
        ):
            yield f"{file.path} asks whether the safe is strict"


def branches_on_the_text_of_a_code(files):
    for file in files:
        if re.search(r'\.code [=!]= ""|switch \w+\.code\b', file.code):
            yield f"{file.path} compares a code as a string"


def key_paths_through_an_optional(files):
    """Swift's runtime may copy such a value over itself with memcpy, whose result is then undefined."""
    for file in files:
        if re.search(r"\\\.[\w.]+\?\.", file.code):
            yield f"{file.path} has a key path through an optional; use a closure"


BREACHES = {
    imports_that_point_up: ("PairSafeProtocol/New.swift", "import PairSafeStore"),
    io_in_the_protocol: ("PairSafeProtocol/New.swift", "import Glibc"),
    references_that_point_up: ("PairSafe/Items/New.swift", 'let text = "in \\(SafeSession.self)"'),
    extensions_away_from_home: ("PairSafe/Operations/New.swift", "extension SafeSession {}"),
    names_with_two_meanings: ("PairSafeCommand/New.swift", "final class SafeSession {}"),
    public_outside_the_api: ("PairSafe/Session/New.swift", "public struct New {}"),
    strictness_outside_the_keys: ("PairSafe/Operations/New.swift", "let asks = rules.isStrict"),
    branches_on_the_text_of_a_code: ("PairSafeCommand/New.swift", 'let ended = error.code == "locked"'),
    key_paths_through_an_optional: ("PairSafeStore/New.swift", "let places = ids.map(\\.record?.place)"),
}


@pytest.fixture(scope="module")
def files():
    return read_all()


@pytest.mark.parametrize("rule", BREACHES)
def test_the_sources_keep_the_rule(rule, files):
    assert sorted(rule(files)) == []


@pytest.mark.parametrize("rule", BREACHES)
def test_a_breach_is_noticed(rule, files):
    path, text = BREACHES[rule]
    (finding,) = set(rule([*files, SourceFile(PurePath(path), text)])) - set(rule(files))
    assert path in finding
