/* ibcounters reset: clears counters by the same path as snmpset. */
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/counter_names.h"
#include "cli/naming.h"
#include "cli/output.h"
#include "cli/reset_common.h"
#include "cli/reset_job.h"

static bool report(const struct source *source, const struct ibc_reset *resets,
		   const struct ibc_port_view *const *ports, size_t count)
{
	json_object *document = NULL, *results = NULL;
	size_t failed = 0, down = 0;

	for (size_t i = 0; i < count; i++) {
		bool has_failed = !ibc_outcome_went_well(resets[i].outcome);

		failed += has_failed;
		down += has_failed && (ports[i]->local ? ports[i]->status.state != IBC_STATE_ACTIVE
						       : !ports[i]->reachable);
	}
	if (source->call->json)
		document = reset_document(count, failed, down, &results);
	for (size_t i = 0; i < count; i++)
		reset_print_result(results, ports[i], &resets[i]);
	if (document)
		document_print(document);
	return !failed;
}

/* One port, or the two of a cable. */
static bool reset_ports(struct source *source, const struct ibc_job_request *request,
			const struct ibc_port_view *const *ports, size_t count)
{
	const struct ibc_options rules = reset_rules(source);
	struct ibc_reset resets[2];
	size_t culprit;

	for (size_t i = 0; i < count; i++) {
		resets[i] = (struct ibc_reset){
			.kind = request->baseline ? IBC_RESET_BASELINE : IBC_RESET_COUNTERS,
			.port = ports[i]->number,
			.mask = request->counters,
			.requester = request->requester,
		};
		ibc_text_copy(resets[i].key, sizeof(resets[i].key), ports[i]->node->key);
	}
	if (!reset_is_allowed(source,
			      ibc_reset_check(source->snapshot, &rules, resets, count, &culprit)))
		return false;
	if (reset_is_interrupted())
		return output_error("interrupted; nothing was reset");
	if (!source->client)
		ibc_monitor_reset(source->monitor, resets, count);
	else if (ibc_control_reset(source->client, resets, count, request->requester.note))
		return output_error("%s", ibc_control_error(source->client));
	return report(source, resets, ports, count);
}

static bool reset_link(struct source *source, const struct ibc_job_request *request,
		       const char *name)
{
	const struct ibc_port_view *ports[2] = { naming_find_port(source->snapshot, name) };

	if (!ports[0])
		return false;

	struct ibc_end far = naming_far_end(source->snapshot, ports[0]);

	ports[1] = ibc_snapshot_port(source->snapshot, far.key, far.port);
	if (ports[1])
		return reset_ports(source, request, ports, ports[1] == ports[0] ? 1 : 2);
	if (far.key[0])
		return output_error(
			"nothing was reset, because the other end, %s, is not read here; "
			"without --link, this end is reset alone",
			naming_end(&far).text);
	return output_error("nothing was reset, because the other end of %s is not known; without "
			    "--link, this end is reset alone",
			    naming_port(ports[0]).text);
}

static bool reset_target(struct source *source, struct ibc_job_request *request)
{
	const struct invocation *call = source->call;
	char why[IBC_MESSAGE_SIZE];
	struct target target;

	if (!source_has_ports(source, why))
		return output_error("%s", why);
	/* A baseline is only a record, and this process is about to end. */
	if (!source->client && request->baseline && access(call->options.state_dir, W_OK) != 0)
		return output_error(
			"a baseline can't be kept, because StateDir %s can't be written",
			call->options.state_dir);
	if (call->flags[FLAG_LINK])
		return reset_link(source, request, call->flags[FLAG_LINK]);
	if (call->flags[FLAG_ALL])
		return reset_job(source, request);
	if (!naming_find(source->snapshot, call->operand, &target))
		return false;
	if (target.port)
		return reset_ports(source, request, &target.port, 1);
	ibc_text_copy(request->key, sizeof(request->key), target.node->key);
	return reset_job(source, request);
}

static bool read_request(const struct invocation *call, struct ibc_job_request *request)
{
	const char *counters = call->flags[FLAG_COUNTERS];
	const char *note = call->flags[FLAG_NOTE] ? call->flags[FLAG_NOTE] : "";
	struct ibc_requester *requester = &request->requester;

	if (!!call->operand + !!call->flags[FLAG_LINK] + !!call->flags[FLAG_ALL] != 1)
		return output_error(
			"reset needs just one of a port, a node, --link PORT and --all");
	ibc_text_printable(requester->note, sizeof(requester->note), note, SIZE_MAX);
	request->baseline = call->flags[FLAG_BASELINE];
	return counter_names_parse(counters ? counters : "errors", &request->counters);
}

static int run(struct invocation *call)
{
	struct ibc_job_request request = { 0 };
	const struct passwd *user = getpwuid(getuid());
	struct source source;

	if (!read_request(call, &request))
		return EXIT_BAD_ARGUMENTS;
	/* The subagent does not take our word for it, and asks the kernel. */
	ibc_text_printable(request.requester.user, sizeof(request.requester.user),
			   user ? user->pw_name : "", SIZE_MAX);
	reset_catch_signals();

	bool succeeded = source_open(&source, call, SOURCE_RESET) && source_take(&source) &&
			 reset_target(&source, &request);

	source_close(&source);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command reset_command = {
	.name = "reset",
	.operand = "[TARGET]",
	.summary = "clear a port, a node, a cable (--link) or --all",
	.help = "Clears counters in the hardware and reads them back. No total falls, and the log\n"
		"of resets gets the values, your name and the note. TARGET is a port or a node.\n"
		"For a node or --all it asks first. The option AllowReset sets the bounds.\n"
		"\n"
		"Examples:\n"
		"  ibcounters reset --link leaf4:25 --note \"cable swapped\"\n"
		"  ibcounters reset mlx5_0:1 --counters SymbolErrors,LinkDowned\n"
		"  ibcounters reset --all --baseline --yes\n",
	.flags = TAKES(FLAG_LINK) | TAKES(FLAG_ALL) | TAKES(FLAG_COUNTERS) | TAKES(FLAG_BASELINE) |
		 TAKES(FLAG_NOTE) | TAKES(FLAG_YES),
	.run = run,
};
