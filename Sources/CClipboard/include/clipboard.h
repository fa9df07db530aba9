// Owns the X11 clipboard. No ready-made program offers a text together with the mark that clipboard histories heed, and
// wl-copy puts its input in a temporary file. libxcb is loaded on first use, so a machine without a desktop needs none.
#pragma once
#include <stdbool.h>
#include <stddef.h>

/// NULL if libxcb is missing or no display answers.
struct Clipboard *clipboard_connect(void);

/// Returns false if the display did not make us the owner.
bool clipboard_take(struct Clipboard *clipboard);

/// Gives `text` to whoever asks within the time. Returns false once something else was copied, or the display is gone.
bool clipboard_serve(struct Clipboard *clipboard, const void *text, size_t size, int milliseconds);

/// Empties the clipboard, unless something else was copied since.
void clipboard_close(struct Clipboard *clipboard);
