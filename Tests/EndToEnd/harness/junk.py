"""Files that someone without any key can put in a home. They have the right form, and authenticate as nothing."""

import struct

import xxhash

from .files import noise

# Kinds of record. Each side has its own kind for albums.
NAME, TRASH, INITIATORS_ALBUMS, RESPONDERS_ALBUMS = 1, 2, 3, 4
RECORD_MARK = b"REC"
TAG_SIZE = 16
SMALLEST_BODY = 256 + TAG_SIZE
SMALLEST_LISTING = 128 + TAG_SIZE


def with_checksum(content):
    return content + xxhash.xxh3_128_digest(content)


def record_files(machine):
    return {path.name: path for path in machine.home.glob("*/safes/*/records/*")}


def plant_twin(machine, item, well_formed=True):
    """Puts a file in items/ whose name starts with this item's first 16 digits, and returns its path.

    A well-formed one has a right header and checksum, so that only a key tells it from an item.
    """
    real = machine.item_files()[item]
    twin = real.with_name(item[:16] + "0123456789abcdef")
    header = b"PSAFEITM\0\1" + bytes.fromhex(twin.name) + struct.pack(">IH", 0, SMALLEST_LISTING)
    body = noise(SMALLEST_LISTING + SMALLEST_BODY)
    twin.write_bytes(with_checksum(header + body) if well_formed else body)
    return twin


def plant_record(machine, item, kind, counter=1000):
    """Puts a record with a good checksum in records/, to outrank this item's real one, and returns its path."""
    item_id = bytes.fromhex(item)
    record_id = item_id[:8] + RECORD_MARK + struct.pack(">BHH", kind, counter, 0x1234)
    header = b"PSAFESYN\0\1" + record_id + item_id + struct.pack(">I", 0) + noise(16, seed=1)
    record = machine.item_files()[item].parents[1] / "records" / record_id.hex()
    record.parent.mkdir(mode=0o700, exist_ok=True)
    record.write_bytes(with_checksum(header + noise(SMALLEST_BODY)))
    return record


def outrank_records(machine):
    """Plants a higher record over each real one, and returns their paths."""
    items = {item[:16]: item for item in machine.item_files()}
    return [plant_record(machine, items[name[:16]], kind=int(name[22:24], 16)) for name in record_files(machine)]
