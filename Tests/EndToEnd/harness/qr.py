"""A picture of a terminal's block characters, as a camera would see them."""

PIXELS = 6
UPPER_HALF, LOWER_HALF = "█▀", "█▄"


def picture_of(cells):
    """A PGM file of a screen that has light text on a dark ground, unless the program chose the colours."""

    def shade(cell, inked):
        is_foreground = (cell.data in inked) != cell.reverse
        colour = cell.fg if is_foreground else cell.bg
        is_light = is_foreground if colour == "default" else colour not in ("black", "000000")
        return (b"\xff" if is_light else b"\x00") * PIXELS

    lines = [b"".join(shade(cell, inked) for cell in row) for row in cells for inked in (UPPER_HALF, LOWER_HALF)]
    return b"P5 %d %d 255\n" % (len(lines[0]), len(lines) * PIXELS) + b"".join(line * PIXELS for line in lines)
