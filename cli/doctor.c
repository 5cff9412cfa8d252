/* ibcounters doctor: what works on this host, and how to mend the rest. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/doctor_checks.h"
#include "cli/hardware_report.h"
#include "cli/output.h"
#include "cli/source.h"

/* This host's own ports, as this user can read them. NULL after a message. */
static const struct ibc_snapshot *look_alone(const struct ibc_options *given)
{
	struct ibc_options options = *given;
	struct ibc_monitor *monitor;

	options.fabric = IBC_FABRIC_NONE;
	options.details = IBC_DETAILS_NONE;
	if (!source_start_looking(&monitor, &options))
		return NULL;

	const struct ibc_snapshot *snapshot = ibc_monitor_wait_whole(monitor, SOURCE_SWEEP_TIMEOUT);

	ibc_monitor_stop(monitor);
	return snapshot;
}

static void run_checks(struct findings *findings, struct invocation *call)
{
	struct ibc_control_info info;

	check_options(findings, &call->options);

	const struct ibc_snapshot *snapshot =
		check_subagent(findings, invocation_socket(call), &info);
	const struct ibc_control_info *subagent = snapshot ? &info : NULL;

	if (!snapshot)
		snapshot = look_alone(&call->options);
	if (snapshot) {
		check_adapters(findings, snapshot);
		check_umad(findings, snapshot, subagent);
	} else {
		findings_add(findings, "adapters", FINDING_FAILED, NULL, "%s",
			     output_first_error());
	}
	ibc_snapshot_release(snapshot);
	check_ledger(findings, &call->options, subagent);
	check_snmpd(findings, subagent);
	check_mibs(findings);
}

static int run(struct invocation *call)
{
	const struct ibc_options *options = invocation_options(call);
	json_object *document = call->json ? document_create() : NULL;
	struct findings findings = { 0 };

	if (options)
		run_checks(&findings, call);
	else
		findings_add(&findings, "options", FINDING_FAILED,
			     "Mend that as ibcounters.conf(5) says, and run doctor again.", "%s",
			     output_first_error());
	if (document)
		put_findings(document, &findings);
	else
		findings_print(&findings);

	bool succeeded = !findings_have_failure(&findings);

	if (options) {
		json_object *report = document ? put_object(document, "hardware") : NULL;

		report_ports(report, options);
		if (call->flags[FLAG_FABRIC])
			succeeded &= report_fabric(report, options);
	}
	if (document)
		document_print(document);
	findings_free(&findings);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "what works on this host, and how to mend the rest",
	.help = "Checks the options, the subagent, the adapters, umad, the ledger, snmpd and the\n"
		"MIB files, and exits with 1 if one has failed. Then it prints a report on the\n"
		"hardware, which names no host or GUID. It changes nothing.\n"
		"\n"
		"Examples:\n"
		"  sudo ibcounters doctor\n"
		"  sudo ibcounters doctor --fabric > report.txt\n",
	.flags = TAKES(FLAG_FABRIC),
	.run = run,
};
