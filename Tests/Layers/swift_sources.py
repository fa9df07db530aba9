"""Reads just enough of Swift to say which file declares, extends and names which type."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

SOURCES = Path(__file__).parents[2] / "Sources"

# What a string interpolates is code, so only its words outside \( ) are dropped.
_NOT_CODE = re.compile(r'//[^\n]*|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"')
_INTERPOLATION = re.compile(r"\\\((?:[^()]|\([^()]*\))*\)")
_MODIFIERS = r"(?:(?:@\w+|public|package|private|fileprivate|final|indirect) )*"


@dataclass(frozen=True)
class SourceFile:
    path: PurePath
    text: str

    @property
    def module(self):
        return self.path.parts[0]

    @cached_property
    def code(self):
        return _NOT_CODE.sub(lambda found: " ".join(['""', *_INTERPOLATION.findall(found[0])]), self.text)

    @cached_property
    def declared(self):
        """Types at the top level, which other files can see."""
        pattern = rf"^({_MODIFIERS})(?:struct|class|enum|actor|protocol|typealias) (\w+)"
        return {name for modifiers, name in re.findall(pattern, self.code, re.M) if "private" not in modifiers}

    @cached_property
    def extended(self):
        return set(re.findall(rf"^{_MODIFIERS}extension (\w+)", self.code, re.M))

    @cached_property
    def imported(self):
        return set(re.findall(rf"^{_MODIFIERS}import (\w+)", self.code, re.M))

    @cached_property
    def named(self):
        """Capitalised words, but for members and for what the file itself declares at any depth."""
        own = re.findall(r"\b(?:struct|class|enum|actor|typealias) (\w+)", self.code)
        return set(re.findall(r"(?<![.\w])[A-Z]\w*", self.code)) - set(own)


def read_all():
    return [SourceFile(path.relative_to(SOURCES), path.read_text()) for path in sorted(SOURCES.rglob("*.swift"))]
