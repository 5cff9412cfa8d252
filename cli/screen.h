/* The whole terminal, through ncurses, as lines of text that are cut at its edges. */
#ifndef CLI_SCREEN_H
#define CLI_SCREEN_H

#include "cli/output.h"

/* What screen_wait_key() gives besides characters. */
enum screen_key {
	SCREEN_NO_KEY = 0x200, /* the time is up, or the terminal has another size */
	SCREEN_ENDED,	       /* by a signal, or because the terminal has gone */
	SCREEN_UP,
	SCREEN_DOWN,
	SCREEN_PAGE_UP,
	SCREEN_PAGE_DOWN,
	SCREEN_HOME
};

/* False, with a message, if the terminal can't do it. Other messages are held until it closes. */
bool screen_open(void);
void screen_close(void);

size_t screen_columns(void);
size_t screen_lines(void);

/* A frame is drawn between these two. */
void screen_clear(void);
void screen_show(void);
/* What screen_write() gets next goes into these lines, and the rest of it is left out. */
void screen_use_lines(size_t first, size_t count);
output_writer screen_write;

int screen_wait_key(int milliseconds);

#endif
