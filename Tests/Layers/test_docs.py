"""Holds the Markdown pages to the checkout: the tests that they name exist, and their links lead somewhere."""

import os
import re
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[2]
PAGES_THAT_NAME_TESTS = ["docs/security.md", "docs/reliability.md"]

_FENCED = re.compile(r"^[ \t]*```.*?^[ \t]*```", re.M | re.S)
_SPAN = re.compile(r"`([^`]+)`")
_LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.M)
# A pytest function or file, a Swift suite or file, a Swift function, or a story of the model.
_TEST_NAME = re.compile(r"test_\w+(\.py)?|[\w/]+Tests(\.swift)?|[a-z]+([A-Z][a-z0-9]*){2,}|model: [\w-]+")


def prose(text):
    return _FENCED.sub("", text)


@cache
def known_tests():
    names = set()
    for path in (ROOT / "Tests").rglob("test_*.py"):
        names |= {path.name, *re.findall(r"^def (test_\w+)", path.read_text(), re.M)}
    for path in (ROOT / "Tests").rglob("*Tests.swift"):
        text = path.read_text()
        names |= {path.name, *re.findall(r"\b(?:struct|class) (\w+Tests)\b", text)}
        names.update(re.findall(r"@Test\b.*?\bfunc (\w+)", text, re.S))
    for path in (ROOT / "Tests").rglob("*Tests*"):
        names |= {str(path.relative_to(ROOT)), str(path.relative_to(ROOT / "Tests"))}
    stories = re.findall(r"^ *holds \w+ ([\w-]+)", (ROOT / "Protocol/model/check.sh").read_text(), re.M)
    return names | {f"model: {story}" for story in stories}


def named_tests(text):
    return [span for span in _SPAN.findall(prose(text)) if _TEST_NAME.fullmatch(span)]


def missing_tests(text):
    return [name for name in named_tests(text) if name not in known_tests()]


def anchors(text):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.*?) *$", prose(text), re.M):
        title = re.sub(r"\]\([^)]*\)", "", heading).lower()
        anchor = re.sub(r"[^\w -]", "", title).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page, text):
    for inline, reference in _LINK.findall(_SPAN.sub("", prose(text))):
        link = inline or reference
        if re.match(r"[a-z]+:", link):
            continue
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and not (target.is_file() and anchor in anchors(target.read_text()))):
            yield link


def pages():
    """The tracked ones, or in an unpacked archive all that are not in a hidden folder."""
    if (ROOT / ".git").exists():
        listing = subprocess.check_output(["git", "ls-files", "-z", "*.md"], cwd=ROOT)
        return [ROOT / os.fsdecode(name) for name in listing.split(b"\0") if name]
    return [*ROOT.glob("*.md"), *ROOT.glob("[!.]*/**/*.md")]


@pytest.mark.parametrize("page", PAGES_THAT_NAME_TESTS)
def test_each_test_that_a_page_names_exists(page):
    text = (ROOT / page).read_text()
    assert named_tests(text)
    assert missing_tests(text) == []


def test_each_relative_link_leads_somewhere():
    assert ROOT / "Protocol/README.md" in pages()
    assert [f"{page}: {link}" for page in pages() for link in broken_links(page, page.read_text())] == []


@pytest.mark.parametrize(
    "name",
    ["test_unheard_of", "test_unheard_of.py", "UnheardOfTests", "aTestUnheardOf", "model: unheard-of"],
)
def test_a_missing_test_is_noticed(name):
    assert missing_tests(f"`test_docs.py`, `make test` and `{name}`") == [name]


@pytest.mark.parametrize("link", ["unheard-of.md", "#unheard-of", "../README.md#unheard-of", "../Protocol#limits"])
def test_a_broken_link_is_noticed(link):
    text = f"[good](../README.md#limits), `[code](none.md)`, [far](https://example.org/none) and [bad]({link})"
    assert list(broken_links(ROOT / "docs/security.md", text)) == [link]
