/* ibcounters events: what the subagent has seen happen lately. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/document.h"
#include "cli/format.h"
#include "cli/source.h"
#include "cli/table.h"

static void put_event(json_object *object, const struct ibc_event *event)
{
	put_time(object, "time", event->at);
	put_text(object, "kind", ibc_event_name(event->kind));
	if (event->node.key[0])
		put_place(object, event->node.key, event->port, ibc_end_name(&event->node));
	else
		put_place(object, NULL, IBC_SEVERAL_PORTS, NULL);
	put_text(object, "text", event->text);
}

/* @array is NULL unless the events go into one document. */
static void print_event(const struct invocation *call, json_object *array,
			const struct ibc_event *event)
{
	char label[64];

	if (array) {
		put_event(put_object(array, NULL), event);
	} else if (call->json) {
		json_object *line = document_create();

		put_event(line, event);
		document_print(line);
	} else {
		ibc_text_format(label, sizeof(label), "%s  ", format_time(event->at).text);
		table_paragraph(label, event->text);
	}
}

/* Ends when the subagent does, or when nobody reads our output any more. */
static int follow(struct source *source)
{
	struct pollfd watched[] = { { .fd = ibc_control_fd(source->client), .events = POLLIN },
				    { .fd = STDOUT_FILENO } };
	uint64_t missed = ibc_control_missed_events(source->client);
	struct ibc_event event;

	while (fflush(stdout) == 0 && !watched[1].revents) {
		int error = ibc_control_next_event(source->client, 0, &event);
		uint64_t more = ibc_control_missed_events(source->client) - missed;

		if (more)
			output_message("%" PRIu64 " event%s came too fast to print", more,
				       plural(more));
		missed += more;
		if (!error)
			print_event(source->call, NULL, &event);
		else if (error == -EAGAIN)
			poll(watched, IBC_ARRAY_SIZE(watched), -1);
		else
			return error;
	}
	return 0;
}

static bool print_events(struct source *source)
{
	const struct invocation *call = source->call;
	bool follows = call->flags[FLAG_FOLLOW];
	json_object *document = call->json && !follows ? document_create() : NULL;
	json_object *array = document ? put_array(document, "events") : NULL;
	struct ibc_event event;
	size_t count = 0;
	int result;

	for (; (result = ibc_control_read_event(source->client, &event)) > 0; count++)
		print_event(call, array, &event);
	if (result)
		json_object_put(document);
	else if (follows)
		result = follow(source);
	else if (document)
		document_print(document);
	else if (!count)
		puts("No event since the subagent started.");
	return !result || output_error("%s", ibc_control_error(source->client));
}

static int run(struct invocation *call)
{
	struct source source;
	bool succeeded = source_open(&source, call, SOURCE_SUBAGENT_ONLY) && print_events(&source);

	source_close(&source);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command events_command = {
	.name = "events",
	.summary = "recent events, or those to come",
	.help = "Prints the events that the subagent still holds, oldest first. With --follow and\n"
		"--json, each event is a JSON object on a line of its own.\n"
		"\n"
		"Examples:\n"
		"  ibcounters events\n"
		"  ibcounters events --follow | grep leaf4\n",
	.flags = TAKES(FLAG_FOLLOW),
	.run = run,
};
