"""The files that phones, cameras, office programs and photo services make."""

import io
import json
import struct
import subprocess
import zipfile
import zlib

from .pictures import encoded, quarters

WHEN = "2019:07:14 12:20:56"
SECONDS = 1563106856
ORIGINAL, DIGITISED, EDITED = 0x9003, 0x9004, 0x0132


def exif(tag=ORIGINAL, when=WHEN, has_place=False):
    data = quarters().getexif()
    if tag == EDITED:
        data[tag] = when
    else:
        data[0x8769] = {tag: when}
    if has_place:
        data[0x8825] = {1: "N", 2: (10.0, 0.0, 0.0)}
    return data.tobytes()


def made(folder, name, *command, source=None):
    """What a program writes to `name`. It finds `source` in a file of that name."""
    if source is not None:
        (folder / "source").write_bytes(source)
    subprocess.run([*command], cwd=folder, check=True, capture_output=True)
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    return content


def tagged(folder, content, *tags):
    return made(folder, "source", "exiftool", "-overwrite_original", *tags, "source", source=content)


def video(folder, picture=None, seconds=1, name="made.mp4", options=(), when="2019-07-14T12:20:56Z"):
    source = ["-loop", "1", "-framerate", "2", "-f", "image2", "-i", "source", "-t", str(seconds)]
    dated = ["-metadata", f"creation_time={when}"] if when else []
    command = ["ffmpeg", *source, "-pix_fmt", "yuv420p", *dated, *options, name]
    return made(folder, name, *command, source=encoded(picture or quarters(), "PNG"))


def png_with(picture, name, data):
    file = encoded(picture, "PNG")
    chunk = struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
    return file[:33] + chunk + file[33:]


def dng(picture, preview=None):
    """The least that is a raw file: one picture as a sensor sees it, and perhaps a JPEG of it."""
    width, height = picture.size
    sensed = [picture.getpixel((x, y))[x % 2 + y % 2] * 200 for y in range(height) for x in range(width)]
    data = struct.pack(f"<{len(sensed)}H", *sensed)
    jpeg = encoded(preview, "JPEG") if preview else b""
    start = 1024
    tags = [
        *[(254, 4, 1, 0), (256, 4, 1, width), (257, 4, 1, height), (258, 3, 1, 16), (259, 3, 1, 1)],
        *[(262, 3, 1, 32803), (271, 2, 4, 0x636261), (272, 2, 4, 0x666564), (273, 4, 1, start), (277, 3, 1, 1)],
        *[(278, 4, 1, height), (279, 4, 1, len(data)), (33421, 3, 2, 0x20002), (33422, 1, 4, 0x02010100)],
        (50706, 1, 4, 0x0401),
    ]
    front = [(254, 4, 1, 1), (259, 3, 1, 7), (273, 4, 1, start + len(data)), (279, 4, 1, len(jpeg))]

    def table(entries, following):
        return (
            struct.pack("<H", len(entries))
            + b"".join(struct.pack("<HHII", *e) for e in entries)
            + struct.pack("<I", following)
        )

    head = b"II*\0\x08\0\0\0" + table(tags, 512 if preview else 0)
    return (head.ljust(512, b"\0") + table(front, 0)).ljust(start, b"\0") + data + jpeg


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def sidecar(seconds=SECONDS, **more):
    return json.dumps({"title": "a", "photoTakenTime": {"timestamp": str(seconds)}, **more}, indent=2).encode()


def office_documents(word):
    paragraph = f"<text:p>The {word[:3]}<text:span>{word[3:]}</text:span><text:s/>lease</text:p>"
    runs = f"<p><r><t>The {word[:3]}</t></r><r><t>{word[3:]} lease</t></r></p>"
    cells = f"<table:table-row><table:table-cell>{paragraph}</table:table-cell></table:table-row>"
    slides = {f"ppt/slides/slide{number}.xml": f"<s><p><t>Slide {number}</t></p></s>" for number in (10, 2)}
    return {
        "a.docx": zipped({"[Content_Types].xml": "<a/>", "word/document.xml": f"<d>{runs}</d>"}),
        "a.pptx": zipped({**slides, "ppt/slides/slide1.xml": f"<s>{runs}</s>"}),
        "a.xlsx": zipped(
            {
                "xl/worksheets/sheet1.xml": '<w><row><c t="s"><v>1</v></c></row><row><c><v>950</v></c></row></w>',
                "xl/sharedStrings.xml": f"<s><si><t>unused</t></si><si><t>The {word} lease</t></si></s>",
            }
        ),
        "a.odt": zipped({"mimetype": "text", "content.xml": f"<d>{paragraph}</d>"}),
        "a.ods": zipped({"mimetype": "spreadsheet", "content.xml": f"<d>{cells}</d>"}),
    }
