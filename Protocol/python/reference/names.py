"""storage.md, "Names"."""

from dataclasses import replace

from .items import Item
from .records import is_valid_name


def tamed(name: bytes) -> bytes:
    parts = [b"_" + part if part in (b".", b"..") else part for part in name.split(b"/") if part]
    return b"/".join(parts).replace(b"\0", b"_") or b"_"


def renamed(item: Item, name: bytes | None) -> Item:
    """Applies the payload of the item's name record, if it has one."""
    if name is None or not is_valid_name(name):
        return item
    return replace(item, listing=replace(item.listing, name=name))


def by_name(items: list[Item]) -> dict[bytes, Item]:
    named: dict[bytes, Item] = {}
    later = []
    for item in sorted(items, key=lambda item: (item.listing.added, item.id)):
        if named.setdefault(tamed(item.listing.name), item) is not item:
            later.append(item)
    numbers: dict[bytes, int] = {}
    for item in later:
        name = tamed(item.listing.name)
        number = numbers.get(name, 2)
        while named.setdefault(b"%s (%d)" % (name, number), item) is not item:
            number += 1
        numbers[name] = number
    return dict(sorted(named.items()))
