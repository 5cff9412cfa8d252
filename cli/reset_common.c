#include "cli/reset_common.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/naming.h"
#include "cli/output.h"

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	interrupted = true;
}

void reset_catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < IBC_ARRAY_SIZE(numbers); i++) {
		struct sigaction before;

		/* nohup has asked for one of them to be ignored. */
		if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	}
}

bool reset_is_interrupted(void)
{
	return interrupted;
}

struct ibc_options reset_rules(const struct source *source)
{
	if (!source->client)
		return source->call->options;

	const struct ibc_control_info *info = ibc_control_info(source->client);

	return (struct ibc_options){ .allow_reset = info->allow_reset,
				     .fabric = info->reads_fabric ? IBC_FABRIC_ALL
								  : IBC_FABRIC_NONE };
}

bool reset_is_allowed(const struct source *source, enum ibc_refusal refusal)
{
	if (source->client && !ibc_control_info(source->client)->may_write)
		return output_error("this user may read but not reset; see ibcounters(1)");
	switch (refusal) {
	case IBC_ACCEPTED:
		return true;
	case IBC_NOT_ALLOWED:
		if (reset_rules(source).allow_reset == IBC_SCOPE_NONE)
			return output_error(
				"the option AllowReset is none, so nothing may be reset");
		return output_error("the option AllowReset is local; the ports of other nodes need "
				    "AllowReset fabric");
	case IBC_JOB_RUNNING:
		return output_error("another reset of a node or of everything is still running");
	case IBC_TOO_MANY:
		return output_error("with this ResetGap, reset the two ports one at a time");
	default:
		return output_error("the reset is refused");
	}
}

json_object *reset_document(size_t ports, size_t failed, size_t down, json_object **results)
{
	json_object *document = document_create();

	put_count(document, "ports", ports);
	put_count(document, "failed", failed);
	put_count(document, "down", down);
	*results = put_array(document, "results");
	return document;
}

void reset_print_result(json_object *results, const struct ibc_port_view *port,
			const struct ibc_reset *reset)
{
	const char *outcome = ibc_outcome_name(reset->outcome);
	char names[IBC_COUNTER_NAMES_SIZE];

	if (results) {
		json_object *object = put_object(results, NULL);

		put_port_members(object, port);
		put_text(object, "outcome", outcome);
		put_counter_names(object, "not_cleared", reset->not_cleared);
		put_text(object, "why", reset->why);
		return;
	}
	printf("%s: ", naming_port(port).text);
	if (ibc_outcome_went_well(reset->outcome)) {
		const char *done =
			reset->outcome == IBC_OUTCOME_CLEARED ? "cleared" : "baseline set for";

		ibc_counters_describe(names, sizeof(names), reset->mask);
		output_coloured(COLOUR_GREEN, done, strlen(done));
		printf(" %s", names);
	} else {
		output_coloured(COLOUR_RED, outcome, strlen(outcome));
	}
	ibc_counters_describe(names, sizeof(names), reset->not_cleared);
	if (reset->why[0])
		printf("; %s", reset->why);
	else if (reset->not_cleared)
		printf("; not cleared: %s", names);
	putchar('\n');
}
