"""Rendered pages and real photographs, as people scan, shrink and forward them."""

from PIL import Image, ImageDraw, ImageFont

from .files import PHOTOGRAPHS
from .pictures import ORIENTATION_TAG, encoded

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"


def page(*lines, size=(620, 440)):
    picture = Image.new("L", size, 255)
    for number, line in enumerate(lines):
        ImageDraw.Draw(picture).text((40, 40 + 40 * number), line, font=ImageFont.truetype(FONT, 24))
    return picture


def photograph(name, width=480):
    picture = Image.open(PHOTOGRAPHS / "nature" / f"{name}.jpg")
    return resized(picture, width)


def resized(picture, width):
    return picture.resize((width, picture.height * width // picture.width), Image.Resampling.LANCZOS)


def jpeg(picture, quality=90):
    return encoded(picture, "JPEG", quality=quality)


def jpeg_on_its_side(picture):
    """As a camera stores it when held upright."""
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = 6
    return encoded(picture.transpose(Image.Transpose.ROTATE_90), "JPEG", quality=80, exif=exif.tobytes())
