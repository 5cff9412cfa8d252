/* ibcounters top: a live view of the worst, busiest and most congested links. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/naming.h"
#include "cli/ranking.h"
#include "cli/screen.h"

/* Of each list, where there is no screen to fill. */
#define ROWS_IN_ONE_VIEW 10
#define HEADER_LINES 2
#define KEYS "w worst  b busiest  c congested  a all  space pause  q quit"

struct view {
	struct source *source;
	char key[IBC_KEY_SIZE]; /* of the one node to show, or empty */
	struct ranking ranking;
	enum panel only; /* or PANEL_COUNT for all */
	size_t first_row;
	bool is_paused;
};

static void write_text(output_writer *write, enum colour colour, const char *text)
{
	write(colour, text, strlen(text));
}

static void write_summary(const struct view *view, output_writer *write)
{
	static const enum colour colours[] = { COLOUR_GREEN, COLOUR_YELLOW, COLOUR_RED,
					       COLOUR_BOLD };
	const struct ibc_snapshot *snapshot = view->source->snapshot;
	const struct ibc_node_view *node = ibc_snapshot_node(snapshot, view->key);
	const struct verdict *verdict = &view->ranking.verdict;
	ibc_usec sampled_at = IBC_NEVER;

	for (size_t i = 0; i < snapshot->port_count; i++)
		sampled_at = IBC_MAX(sampled_at, snapshot->ports[i].sampled_at);
	if (sampled_at != IBC_NEVER) {
		write_text(write, COLOUR_NONE, format_time(sampled_at).text);
		write_text(write, COLOUR_NONE, "  ");
	}
	if (view->key[0]) {
		write_text(write, COLOUR_BOLD, node ? ibc_end_name(node) : view->key);
		write_text(write, COLOUR_NONE, ": ");
	}
	write_text(write, colours[verdict_status(verdict)], verdict_summary(verdict).text);
	write_text(write, COLOUR_BOLD, view->is_paused ? "  (paused)" : "");
	write_text(write, COLOUR_NONE, "\n");
	if (verdict->unjudged.count) {
		write_text(write, COLOUR_NONE, "Not judged: ");
		write_text(write, COLOUR_NONE, verdict->unjudged.text[0]);
		write_text(write, COLOUR_NONE, "\n");
	}
}

static void write_panel(const struct view *view, enum panel panel, size_t rows,
			output_writer *write, size_t width)
{
	size_t all = ranking_rows(&view->ranking, panel);
	char remark[IBC_MESSAGE_SIZE];

	if (!all)
		ibc_text_format(remark, sizeof(remark), ": %s", panel_if_empty(panel));
	else if (view->first_row)
		ibc_text_format(remark, sizeof(remark), " of %s, from number %zu",
				format_count(all).text, view->first_row + 1);
	else
		ibc_text_format(remark, sizeof(remark), " of %s", format_count(all).text);
	write_text(write, COLOUR_BOLD, panel_title(panel));
	write_text(write, COLOUR_NONE, remark);
	write_text(write, COLOUR_NONE, "\n");
	table_write(ranking_table(&view->ranking, view->source, panel, view->first_row, rows),
		    write, width);
}

static void print_once(const struct view *view)
{
	if (view->source->call->json) {
		document_print(ranking_document(&view->ranking, view->source, ROWS_IN_ONE_VIEW));
		return;
	}
	write_summary(view, output_coloured);
	for (int panel = 0; panel < PANEL_COUNT; panel++) {
		putchar('\n');
		write_panel(view, panel, ROWS_IN_ONE_VIEW, output_coloured, output_width());
	}
}

/* The lines between the header and the keys. */
static size_t room_for_panels(void)
{
	return IBC_MAX(screen_lines(), HEADER_LINES + 1) - HEADER_LINES - 1;
}

/* Each list keeps its place however long it is, so that the eye need not search for it. */
static void draw(const struct view *view)
{
	size_t count = view->only == PANEL_COUNT ? PANEL_COUNT : 1;
	size_t lines = (room_for_panels() + 1) / count;
	char message[IBC_MESSAGE_SIZE];

	screen_clear();
	screen_use_lines(0, HEADER_LINES);
	write_summary(view, screen_write);
	for (size_t i = 0; i < count && lines; i++) {
		screen_use_lines(HEADER_LINES + i * lines, lines - 1);
		write_panel(view, count == 1 ? view->only : i, lines, screen_write,
			    screen_columns());
	}
	output_held_message(message, sizeof(message));
	screen_use_lines(screen_lines() - 1, screen_lines() > 1);
	write_text(screen_write, COLOUR_NONE, KEYS);
	if (count == 1)
		write_text(screen_write, COLOUR_NONE, "  arrows scroll");
	screen_use_lines(1, !view->ranking.verdict.unjudged.count);
	write_text(screen_write, COLOUR_YELLOW, message);
	screen_show();
}

static void scroll_by(struct view *view, long rows)
{
	size_t all = view->only == PANEL_COUNT ? 0 : ranking_rows(&view->ranking, view->only);
	long wanted = IBC_MIN((long)view->first_row + rows, (long)all - 1);

	view->first_row = (size_t)IBC_MAX(wanted, 0);
}

/* False if it is time to quit. */
static bool obey(struct view *view, int key)
{
	/* In the order of enum panel. */
	static const char letters[] = "wbca";
	const char *letter = key > 0 && key < SCREEN_NO_KEY ? strchr(letters, key) : NULL;
	/* Half a screen of rows fits even if each takes two lines. */
	long page = (long)IBC_MAX(room_for_panels() / 2, 2) - 1;

	if (letter)
		view->only = (enum panel)(letter - letters);
	if (letter || key == SCREEN_HOME)
		view->first_row = 0;
	else if (key == SCREEN_UP || key == SCREEN_DOWN)
		scroll_by(view, key == SCREEN_UP ? -1 : 1);
	else if (key == SCREEN_PAGE_UP || key == SCREEN_PAGE_DOWN)
		scroll_by(view, key == SCREEN_PAGE_UP ? -page : page);
	else if (key == ' ')
		view->is_paused = !view->is_paused;
	return key != 'q' && key != SCREEN_ENDED;
}

static bool update(struct view *view)
{
	if (!source_take_if_newer(view->source))
		return false;
	ranking_free(&view->ranking);
	ranking_make(&view->ranking, view->source, view->key);
	scroll_by(view, 0);
	return true;
}

static bool follow(struct view *view)
{
	ibc_usec due = ibc_now(&ibc_system_clock);
	bool is_well = true;

	if (!screen_open())
		return false;
	for (int key = SCREEN_NO_KEY; is_well && obey(view, key);) {
		ibc_usec now = ibc_now(&ibc_system_clock);

		if (now >= due) {
			due = now + view->source->call->sample;
			is_well = view->is_paused || update(view);
		}
		if (is_well) {
			draw(view);
			key = screen_wait_key((int)((due - now) / IBC_MILLISECOND) + 1);
		}
	}
	screen_close();
	return is_well;
}

static bool show_top(struct source *source)
{
	const char *name = source->call->operand;
	struct view view = { .source = source, .only = PANEL_COUNT };
	struct target target = { 0 };
	char why[IBC_MESSAGE_SIZE];
	bool succeeded = true;

	if (!source_has_ports(source, why))
		return output_error("%s", why);
	if (name && !naming_find(source->snapshot, name, &target))
		return false;
	if (target.port)
		return output_error("top takes a node, not a port; show %s has that link", name);
	if (target.node)
		ibc_text_copy(view.key, sizeof(view.key), target.node->key);
	if (!source_take_two(source))
		return false;
	ranking_make(&view.ranking, source, view.key);
	if (source->call->json || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO))
		print_once(&view);
	else
		succeeded = follow(&view);
	ranking_free(&view.ranking);
	return succeeded;
}

static int run(struct invocation *call)
{
	return source_run(call, SOURCE_LOOK, show_top);
}

const struct command top_command = {
	.name = "top",
	.operand = "[NODE]",
	.summary = "a live view of the worst, busiest and most congested links",
	.help = "Follows the subagent's sweeps, or else sweeps by itself. The keys w, b and c\n"
		"give one list the whole screen, a shows all three, space pauses and q quits.\n"
		"With --json or without a terminal, it prints the first ten of each list once.\n"
		"\n"
		"Examples:\n"
		"  ibcounters top\n"
		"  ibcounters top leaf4 --sample 10\n",
	.flags = TAKES(FLAG_SAMPLE),
	.run = run,
};
