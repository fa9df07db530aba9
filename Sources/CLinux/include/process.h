// Process and terminal calls that Swift's Glibc module does not import. Each returns -1 on failure.
#pragma once

/// Stops core dumps, and stops the user's other processes from attaching to this one or reading its memory.
int linux_forbid_dumps(void);

/// Cannot fail. While it is on, glibc fills the blocks that malloc hands out and that free takes back.
void linux_overwrite_freed_memory(int is_on);

int linux_signal_is_ignored(int number);

/// Both ends close on exec.
int linux_pipe(int ends[2], int is_blocking);

int linux_terminal_size(int descriptor, int *columns, int *rows);

/// The columns that a character takes in the current locale.
int linux_character_width(unsigned character);

/// The program's name and arguments, then NULL. Swift's own list is empty where /proc cannot be read, as in a decoder.
char *const *linux_arguments(void);
