#include "cli/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/naming.h"
#include "cli/port_facts.h"
#include "cli/show_details.h"

static const struct {
	const char *title;
	const char *member; /* in JSON */
	const char *if_empty;
} panels[PANEL_COUNT] = {
	[PANEL_WORST] = { "Worst", "worst", "no problem, and no error since the last reset" },
	[PANEL_BUSIEST] = { "Busiest", "busiest", "no traffic was measured" },
	[PANEL_CONGESTED] = { "Most congested", "congested", "no transmit wait was measured" },
};

const char *panel_title(enum panel panel)
{
	return panels[panel].title;
}

const char *panel_if_empty(enum panel panel)
{
	return panels[panel].if_empty;
}

static const struct ibc_port_view *far_port(const struct source *source,
					    const struct ibc_port_view *port)
{
	struct ibc_end end = naming_far_end(source->snapshot, port);

	return ibc_snapshot_port(source->snapshot, end.key, end.port);
}

/*
 * Bits a second in one direction, by the end that counted more: sysfs may show only one function's
 * share, and a full counter shows nothing. NAN if neither end knows.
 */
static double flow(const struct source *source, const struct ibc_port_view *port,
		   enum ibc_counter counter)
{
	const struct ibc_port_view *far = far_port(source, port);
	enum ibc_counter opposite = counter == IBC_XMIT_OCTETS ? IBC_RCV_OCTETS : IBC_XMIT_OCTETS;

	return 8 * fmax(source_rate(source, port, counter),
			far ? source_rate(source, far, opposite) : NAN);
}

/* A cable is listed once, under the end that comes first in the snapshot. */
static bool is_shown_by_far_end(const struct source *source, const struct ibc_port_view *port,
				const char *key)
{
	const struct ibc_port_view *far = far_port(source, port);

	return far && far < port && (!key[0] || far->node == port->node) &&
	       far_port(source, far) == port;
}

/* A port whose scores are both 0 is left out. */
static struct ranked score(const struct source *source, const struct ibc_port_view *port,
			   enum panel panel, const char *key)
{
	struct ranked ranked = { .port = port };
	uint64_t errors;

	if (panel == PANEL_BUSIEST && !is_shown_by_far_end(source, port, key)) {
		ranked.score[0] = fmax(flow(source, port, IBC_XMIT_OCTETS),
				       flow(source, port, IBC_RCV_OCTETS));
	} else if (panel == PANEL_CONGESTED && port->wait.unit != IBC_WAIT_UNKNOWN) {
		/* The two units can't be compared, so shares of time come first. */
		ranked.score[port->wait.unit != IBC_WAIT_SHARE] = port->wait.value;
	} else if (panel == PANEL_WORST && port->health.severity < IBC_SEVERITY_WARNING &&
		   !port->repeats_errors && port_errors(source, port, &errors) && errors) {
		ranked.score[0] = port->health.errors_an_hour;
		ranked.score[1] = (double)errors;
	}
	return ranked;
}

static int compare_ranked(const void *a, const void *b)
{
	const struct ranked *first = a, *second = b;
	int order = IBC_COMPARE(second->score[0], first->score[0]);

	if (!order)
		order = IBC_COMPARE(second->score[1], first->score[1]);
	return order ? order : IBC_COMPARE(first->port, second->port);
}

static void rank_problems(struct verdict *verdict, const struct source *source, const char *key)
{
	for (size_t i = 0; i < source->snapshot->problem_count; i++) {
		const struct ibc_problem *problem = &source->snapshot->problems[i];

		if (!problem->acknowledged && (!key[0] || strcmp(problem->ends[0].key, key) == 0 ||
					       strcmp(problem->ends[1].key, key) == 0))
			verdict_add(verdict, problem);
	}
	verdict_add_doubts(verdict, source);
	verdict_sort(verdict);
}

void ranking_make(struct ranking *ranking, const struct source *source, const char *key)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	size_t links_of_node = 0;

	*ranking = (struct ranking){ 0 };
	rank_problems(&ranking->verdict, source, key);
	for (int panel = 0; panel < PANEL_COUNT; panel++)
		ranking->ports[panel] =
			output_need(calloc(snapshot->port_count + 1, sizeof(struct ranked)));
	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *port = &snapshot->ports[i];

		if (key[0] && strcmp(port->node->key, key) != 0)
			continue;
		links_of_node += link_has_rate(&port->status);
		for (int panel = 0; panel < PANEL_COUNT; panel++) {
			struct ranked ranked = score(source, port, panel, key);

			if (ranked.score[0] > 0 || ranked.score[1] > 0)
				ranking->ports[panel][ranking->port_count[panel]++] = ranked;
		}
	}
	if (key[0])
		ranking->verdict.links = links_of_node;
	for (int panel = 0; panel < PANEL_COUNT; panel++)
		qsort(ranking->ports[panel], ranking->port_count[panel], sizeof(struct ranked),
		      compare_ranked);
}

void ranking_free(struct ranking *ranking)
{
	verdict_free(&ranking->verdict);
	for (int panel = 0; panel < PANEL_COUNT; panel++)
		free(ranking->ports[panel]);
}

static size_t problems_in(const struct ranking *ranking, enum panel panel)
{
	return panel == PANEL_WORST ? ranking->verdict.count : 0;
}

size_t ranking_rows(const struct ranking *ranking, enum panel panel)
{
	return problems_in(ranking, panel) + ranking->port_count[panel];
}

static void add_link(struct table *table, const struct source *source,
		     const struct ibc_port_view *port, const char *arrow)
{
	struct ibc_end far = naming_far_end(source->snapshot, port);

	table_add(table, COLOUR_NONE, "%s%s%s", naming_port(port).text, far.key[0] ? arrow : "",
		  naming_end(&far).text);
}

/* In the columns of a problem, which it is not yet or no longer. */
static void add_worst(struct table *table, const struct source *source, const struct ranked *ranked)
{
	uint64_t errors;

	port_errors(source, ranked->port, &errors);
	table_add(table, COLOUR_NONE, "%s", "");
	table_add(table, COLOUR_NONE, "%s", "");
	add_link(table, source, ranked->port, " <-> ");
	table_add(table, COLOUR_NONE, "%s error%s since reset%s", format_count(errors).text,
		  plural(errors), ranked->score[0] > 0 ? ", rising" : "");
}

/* Up to QDR and at FDR, a link's rate includes the bits of its encoding. 0 if it is unknown. */
static double data_bits_per_second(const struct ibc_port_status *status)
{
	double rate = link_has_rate(status) ? status->rate_mbps * 1e6 : 0;

	if (status->link_layer == IBC_LINK_ETHERNET || status->link_layer == IBC_LINK_OMNI_PATH)
		return rate;
	if (status->speed >= IBC_SPEED_SDR && status->speed <= IBC_SPEED_QDR)
		return rate * 8 / 10;
	return status->speed == IBC_SPEED_FDR ? rate * 64 / 66 : rate;
}

static void add_flow(struct table *table, double bits_per_second)
{
	table_add(table, COLOUR_NONE, "%s",
		  isnan(bits_per_second) ? "-" : format_bit_rate(bits_per_second).text);
}

static void add_busiest(struct table *table, const struct source *source,
			const struct ranked *ranked)
{
	const struct ibc_port_view *port = ranked->port;
	double capacity = data_bits_per_second(&port->status);

	add_link(table, source, port, " <-> ");
	add_flow(table, flow(source, port, IBC_XMIT_OCTETS));
	add_flow(table, flow(source, port, IBC_RCV_OCTETS));
	if (capacity > 0)
		table_add(table, COLOUR_NONE, "%.0f%%", 100 * ranked->score[0] / capacity);
	else
		table_add(table, COLOUR_NONE, "-");
	table_add(table, COLOUR_NONE, "%s", format_link_rate(&port->status).text);
}

static void add_congested(struct table *table, const struct source *source,
			  const struct ranked *ranked)
{
	add_link(table, source, ranked->port, " -> ");
	table_add(table, COLOUR_NONE, "%s", format_wait(&ranked->port->wait).text);
	table_add(table, COLOUR_NONE, "%s",
		  port_traffic(source, ranked->port, IBC_XMIT_OCTETS).text);
}

static struct table *create_table(enum panel panel)
{
	static const struct column busiest[] = {
		{ "LINK", COLUMN_LINK },       { "SENDS", COLUMN_NUMBER },
		{ "RECEIVES", COLUMN_NUMBER }, { "LOAD", COLUMN_NUMBER },
		{ "RATE", COLUMN_OPTIONAL },
	};
	static const struct column congested[] = { { "FROM -> TO", COLUMN_LINK },
						   { "WAITS", COLUMN_NUMBER },
						   { "SENDS", COLUMN_OPTIONAL } };

	if (panel == PANEL_WORST)
		return problem_table_create();
	return panel == PANEL_BUSIEST ? table_create(busiest, IBC_ARRAY_SIZE(busiest))
				      : table_create(congested, IBC_ARRAY_SIZE(congested));
}

struct table *ranking_table(const struct ranking *ranking, const struct source *source,
			    enum panel panel, size_t first, size_t count)
{
	static void (*const add[PANEL_COUNT])(struct table *, const struct source *,
					      const struct ranked *) = { add_worst, add_busiest,
									 add_congested };
	struct table *table = create_table(panel);
	size_t problems = problems_in(ranking, panel);

	for (size_t row = first; row < ranking_rows(ranking, panel) && row < first + count; row++) {
		if (row < problems)
			problem_table_add(table, &ranking->verdict.problems[row]);
		else
			add[panel](table, source, &ranking->ports[panel][row - problems]);
	}
	return table;
}

json_object *ranking_document(const struct ranking *ranking, const struct source *source,
			      size_t count)
{
	json_object *document = verdict_document(&ranking->verdict, false);

	for (int panel = 0; panel < PANEL_COUNT; panel++) {
		json_object *array = put_array(document, panels[panel].member);

		for (size_t i = 0; i < IBC_MIN(count, ranking->port_count[panel]); i++) {
			const struct ibc_port_view *port = ranking->ports[panel][i].port;

			put_details(put_port_facts(array, source, port), source->snapshot, port);
		}
	}
	return document;
}
