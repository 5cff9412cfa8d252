#include "cli/screen.h"

#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>
#include <wchar.h>

/* A signal that comes just before a wait is noticed after this long. */
#define LONGEST_WAIT_MILLISECONDS 500

static SCREEN *terminal;
static volatile sig_atomic_t has_ended;
static bool is_coloured;
static int line, column, end_line;

static void on_signal(int number)
{
	has_ended = true;
}

static void start_colours(void)
{
	is_coloured = output_has_colour() && has_colors() && start_color() == OK &&
		      use_default_colors() == OK;
	if (!is_coloured)
		return;
	init_pair(COLOUR_RED, COLOR_RED, -1);
	init_pair(COLOUR_YELLOW, COLOR_YELLOW, -1);
	init_pair(COLOUR_GREEN, COLOR_GREEN, -1);
}

static bool can_move_cursor(void)
{
	int error;

	if (setupterm(NULL, STDOUT_FILENO, &error) != OK)
		return false;

	bool can_move = tigetstr("cup");

	del_curterm(cur_term);
	return can_move;
}

bool screen_open(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = on_signal };
	const char *name = getenv("TERM");

	/* ncurses then installs no handlers of its own, which would exit without our clean-up. */
	for (size_t i = 0; i < IBC_ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
	terminal = can_move_cursor() ? newterm(NULL, stdout, stdin) : NULL;
	if (!terminal)
		return output_error("TERM=%s is unknown or can't move the cursor; set another, or "
				    "pipe the output for a single view",
				    name ? name : "");
	output_hold_messages(true);
	start_colours();
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);
	return true;
}

void screen_close(void)
{
	endwin();
	delscreen(terminal);
	output_hold_messages(false);
}

size_t screen_columns(void)
{
	return (size_t)IBC_MAX(COLS, 1);
}

size_t screen_lines(void)
{
	return (size_t)IBC_MAX(LINES, 1);
}

void screen_clear(void)
{
	erase();
}

void screen_show(void)
{
	refresh();
}

void screen_use_lines(size_t first, size_t count)
{
	line = (int)first;
	end_line = IBC_MIN((int)(first + count), LINES);
	column = 0;
}

static attr_t attributes_of(enum colour colour)
{
	attr_t weight = colour == COLOUR_BOLD || colour == COLOUR_RED ? A_BOLD : A_NORMAL;

	return weight | (is_coloured && colour > COLOUR_BOLD ? COLOR_PAIR(colour) : A_NORMAL);
}

void screen_write(enum colour colour, const char *text, size_t length)
{
	if (length && text[0] == '\n') {
		line++;
		column = 0;
		return;
	}
	attrset(attributes_of(colour));
	for (size_t at = 0; at < length && line < end_line;) {
		wchar_t character;
		int bytes = mbtowc(&character, text + at, length - at);
		int width = bytes > 0 ? wcwidth(character) : -1;

		/* ncurses would go on in the next line. */
		if (column + abs(width) <= COLS && width < 0)
			mvaddch(line, column, '?');
		else if (column + abs(width) <= COLS)
			mvaddnstr(line, column, text + at, bytes);
		column += abs(width);
		at += IBC_MAX(bytes, 1);
	}
}

static bool terminal_has_gone(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

int screen_wait_key(int milliseconds)
{
	timeout(IBC_MIN(milliseconds, LONGEST_WAIT_MILLISECONDS));

	int key = has_ended ? ERR : getch();

	if (has_ended || terminal_has_gone())
		return SCREEN_ENDED;
	switch (key) {
	case KEY_UP:
		return SCREEN_UP;
	case KEY_DOWN:
		return SCREEN_DOWN;
	case KEY_PPAGE:
		return SCREEN_PAGE_UP;
	case KEY_NPAGE:
		return SCREEN_PAGE_DOWN;
	case KEY_HOME:
		return SCREEN_HOME;
	default:
		return key >= 0 && key < KEY_MIN ? key : SCREEN_NO_KEY;
	}
}
