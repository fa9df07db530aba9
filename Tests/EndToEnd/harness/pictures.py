"""Pictures and documents whose right appearance is known, and some that are made to do harm."""

import io
import struct
import subprocess
import zlib

from PIL import Image

RED, GREEN, BLUE, YELLOW, GREY = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (128, 128, 128)
# Top left, top right, bottom left, bottom right.
UPRIGHT = [RED, GREEN, BLUE, YELLOW]
ORIENTATION_TAG = 0x0112
# What a camera did to the upright picture before it wrote each orientation.
AS_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def quarters(colours=UPRIGHT, size=(384, 256)):
    picture = Image.new("RGBA" if len(colours[0]) == 4 else "RGB", (2, 2))
    picture.putdata(colours)
    return picture.resize(size, Image.Resampling.NEAREST)


def encoded(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def plain(colour, kind="JPEG"):
    return encoded(quarters([colour] * 4), kind)


def oriented(kind, orientation):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    stored = quarters().transpose(AS_STORED[orientation]) if orientation > 1 else quarters()
    return encoded(stored, kind, exif=exif.tobytes())


def heic(jpeg, folder):
    (folder / "source.jpg").write_bytes(jpeg)
    subprocess.run(["heif-enc", "-o", "made.heic", "source.jpg"], cwd=folder, check=True, capture_output=True)
    return (folder / "made.heic").read_bytes()


def heic_from_a_phone(orientation, folder):
    """The turn is in the container, and again in the EXIF data."""
    file = heic(oriented("JPEG", orientation), folder)
    if b"irot" in file:
        return file
    # heif-enc 1.15 writes no turn, so one takes the place of a property that decoding does not need.
    return file.replace(b"pixi\0", b"irot" + bytes([{8: 1, 3: 2, 6: 3}[orientation]]), 1)


def heic_from_ios_18(jpeg, folder):
    """Its EXIF data describes a tone map too, which is a kind of item that libheif knows only from 1.18."""

    def box(name, *parts):
        return struct.pack(">I", 8 + sum(map(len, parts))) + name + b"".join(parts)

    made = heic(jpeg, folder)

    def taken(name):
        start = made.index(name) - 4
        return made[start : start + int.from_bytes(made[start : start + 4], "big")]

    items = [(b"hvc1", taken(b"mdat")[8:]), (b"Exif", b"\0\0\0\0MM\0*\0\0\0\x08" + bytes(6)), (b"tmap", bytes(8))]

    def head(place):
        places, kinds = [], []
        for number, (kind, content) in enumerate(items, 1):
            places.append(struct.pack(">HHHII", number, 0, 1, place, len(content)))
            kinds.append(box(b"infe", struct.pack(">BxxBHxx4sx", 2, kind == b"Exif", number, kind)))
            place += len(content)
        properties = (
            box(b"ipco", taken(b"hvcC"), taken(b"ispe")),
            box(b"ipma", struct.pack(">4xIH3B", 1, 1, 2, 0x81, 2)),
        )
        return box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(
            b"meta",
            bytes(4),
            taken(b"hdlr"),
            box(b"pitm", struct.pack(">4xH", 1)),
            box(b"iloc", struct.pack(">4xBxH", 0x44, 3), *places),
            box(b"iinf", struct.pack(">4xH", 3), *kinds),
            box(b"iprp", *properties),
            box(b"iref", bytes(4), box(b"cdsc", struct.pack(">4H", 2, 2, 1, 3))),
        )

    return head(len(head(0)) + 8) + box(b"mdat", *(content for _, content in items))


def png_bomb(side):
    """A valid black picture of one bit a pixel, a thousand times smaller than its rows."""

    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(bytes((side // 8 + 1) * side)))
    return b"\x89PNG\r\n\x1a\n" + header + rows + chunk(b"IEND", b"")


def jpeg_claiming(side, **options):
    jpeg = encoded(quarters().convert("CMYK"), "JPEG", **options)
    size = jpeg.index(struct.pack(">BHH", 8, 256, 384)) + 1
    return jpeg[:size] + struct.pack(">HH", side, side) + jpeg[size + 4 :]


def pdf(pages, title="Letters"):
    """Each page is a colour and one line of text."""
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", None, f"<< /Title ({title}) >>"]
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    for (red, green, blue), text in pages:
        drawing = f"{red / 255} {green / 255} {blue / 255} rg 0 0 600 800 re f 0 g BT /F 12 Tf 20 780 Td ({text}) Tj ET"
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents {len(objects)} 0 R /Resources {font} >>"
        )
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>"
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return (file + table + trailer).encode()
