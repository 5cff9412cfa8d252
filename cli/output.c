#include "cli/output.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/text.h"

#define LINE_SIZE 2048
/* To a Nagios check this means "can't tell", and to every other caller a failure. */
#define EXIT_OUT_OF_MEMORY 3

static char first_error[LINE_SIZE];

/* The core's threads have messages too. */
static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_holding;
static char held[LINE_SIZE];

static void IBC_PRINTF(2, 0) print_line(char *line, const char *format, va_list arguments)
{
	vsnprintf(line, LINE_SIZE, format, arguments);
	ibc_text_printable(line, LINE_SIZE, line, LINE_SIZE);
	pthread_mutex_lock(&held_lock);
	if (is_holding)
		ibc_text_copy(held, sizeof(held), line);
	else
		fprintf(stderr, "ibcounters: %s\n", line);
	pthread_mutex_unlock(&held_lock);
}

void output_hold_messages(bool hold)
{
	char last[LINE_SIZE];

	pthread_mutex_lock(&held_lock);
	is_holding = hold;
	ibc_text_copy(last, sizeof(last), held);
	held[0] = '\0';
	pthread_mutex_unlock(&held_lock);
	if (last[0])
		output_message("%s", last);
}

void output_held_message(char *text, size_t size)
{
	pthread_mutex_lock(&held_lock);
	ibc_text_copy(text, size, held);
	pthread_mutex_unlock(&held_lock);
}

void output_message(const char *format, ...)
{
	char line[LINE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	print_line(line, format, arguments);
	va_end(arguments);
}

bool output_error(const char *format, ...)
{
	char line[LINE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	print_line(first_error[0] ? line : first_error, format, arguments);
	va_end(arguments);
	return false;
}

const char *output_first_error(void)
{
	return first_error[0] ? first_error : NULL;
}

void *output_need(void *pointer)
{
	if (!pointer) {
		fputs("ibcounters: out of memory\n", stderr);
		_exit(EXIT_OUT_OF_MEMORY);
	}
	return pointer;
}

bool output_has_colour(void)
{
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return !(no_colour && no_colour[0]) && terminal && strcmp(terminal, "dumb") != 0 &&
	       isatty(STDOUT_FILENO);
}

void output_coloured(enum colour colour, const char *text, size_t length)
{
	static const char *const codes[] = {
		[COLOUR_BOLD] = "1",
		[COLOUR_RED] = "1;31",
		[COLOUR_YELLOW] = "33",
		[COLOUR_GREEN] = "32",
	};

	if (colour != COLOUR_NONE && output_has_colour())
		printf("\033[%sm%.*s\033[0m", codes[colour], (int)length, text);
	else
		fwrite(text, 1, length, stdout);
}

size_t output_width(void)
{
	struct winsize size;

	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : SIZE_MAX;
}

bool output_finish(void)
{
	/* After a failed write the buffer may be empty, and only another write tells the cause. */
	if (ferror(stdout))
		putchar('\n');
	if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
		return true;
	return output_error("can't write the output: %s", ibc_strerror(errno));
}
