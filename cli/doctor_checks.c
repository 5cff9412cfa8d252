#include "cli/doctor_checks.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/naming.h"
#include "cli/source.h"
#include "core/ledger/inspect.h"

#define READ_THE_LOG "Its log has the cause: journalctl -u ibcounters-agent"
#define RESTART "Run: systemctl restart ibcounters-agent"

static void add_idle_setting(void *findings, enum ibc_log_level level, const char *line)
{
	findings_add(findings, "options", FINDING_WARNING, "Change that setting, or leave it out.",
		     "%s", line);
}

void check_options(struct findings *findings, const struct ibc_options *options)
{
	const struct ibc_log log = { add_idle_setting, findings };
	size_t before = findings->count;

	ibc_options_warn(options, &log);
	if (findings->count == before)
		findings_add(findings, "options", FINDING_OK, NULL, "they are valid");
}

static void explain_no_subagent(struct findings *findings, int error, const char *why)
{
	enum finding_state state = FINDING_FAILED;
	const char *mend = RESTART;

	if (error == -ENOENT || error == -ECONNREFUSED) {
		state = FINDING_WARNING;
		mend = "SNMP and events need it, and collectd does not. Run: systemctl enable "
		       "--now ibcounters-agent. If it does run, its log says why it has no socket.";
	} else if (error == -EACCES) {
		state = FINDING_WARNING;
		mend = "Use sudo. Or run: sudo usermod -aG ibcounters-read $USER, and log in "
		       "again.";
	} else if (error == -EUSERS) {
		mend = "End some of its clients, which ss -xp lists.";
	}
	findings_add(findings, "subagent", state, mend, "%s", why);
}

const struct ibc_snapshot *check_subagent(struct findings *findings, const char *socket,
					  struct ibc_control_info *info)
{
	const struct ibc_snapshot *snapshot = NULL;
	struct ibc_control *client;
	char why[IBC_MESSAGE_SIZE];

	if (strcmp(socket, "none") == 0) {
		findings_add(findings, "subagent", FINDING_SKIPPED, NULL,
			     "its socket is set to none");
		return NULL;
	}

	int error = ibc_control_connect(&client, socket, SOURCE_ANSWER_TIMEOUT, why);

	if (error) {
		explain_no_subagent(findings, error, why);
		return NULL;
	}
	*info = *ibc_control_info(client);
	/* A new sweep shows that the thread which reads is alive too. */
	if (ibc_control_fresh_snapshot(client, IBC_SWEEP_LOCAL, SOURCE_ANSWER_TIMEOUT, &snapshot))
		findings_add(findings, "subagent", FINDING_FAILED, RESTART, "%s",
			     ibc_control_error(client));
	else
		findings_add(findings, "subagent", FINDING_OK, NULL,
			     "version %s has run for %s, and reads %s port%s every %g s; this user "
			     "may %s",
			     info->version,
			     format_duration(ibc_now(&ibc_system_clock) - info->started_at).text,
			     format_count(snapshot->port_count).text, plural(snapshot->port_count),
			     (double)info->interval / IBC_SECOND,
			     info->may_write && info->allow_reset != IBC_SCOPE_NONE ? "reset"
										    : "not reset");
	ibc_control_close(client);
	return snapshot;
}

static bool is_active_local(const struct ibc_port_view *port)
{
	return port->local && (port->status.known & IBC_HAS_STATE) &&
	       port->status.state == IBC_STATE_ACTIVE;
}

void check_adapters(struct findings *findings, const struct ibc_snapshot *snapshot)
{
	size_t ports = 0, active = 0, before = findings->count;

	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *port = &snapshot->ports[i];

		if (!port->local)
			continue;
		ports++;
		active += is_active_local(port);
		if (!(port->status.known & IBC_HAS_STATE))
			findings_add(findings, "adapters", FINDING_FAILED,
				     "See whether ibstat hangs too, and look at dmesg.", "%s: %s",
				     naming_port(port).text,
				     port->local->missing[0] ? port->local->missing
							     : "its state can't be read");
		else if (is_active_local(port) && !port->recent)
			findings_add(findings, "adapters", FINDING_WARNING,
				     "The manual's drivers.md says what each driver gives.",
				     "%s is active, but has none of the standard counters",
				     naming_port(port).text);
	}
	if (!ports)
		findings_add(
			findings, "adapters", FINDING_FAILED,
			"If ls /sys/class/infiniband shows nothing, load the adapter's driver, "
			"as with modprobe mlx5_ib. Else check the options Port and SysfsRoot.",
			"no port of this host is read");
	else if (findings->count == before)
		findings_add(findings, "adapters", active ? FINDING_OK : FINDING_WARNING,
			     active ? NULL
				    : "Run ibstat. Down is a matter of the cable, and Initializing "
				      "means that no subnet manager runs.",
			     "%zu of %zu local port%s active", active, ports,
			     ports == 1 ? " is" : "s are");
}

/* @why is the core's text for a port. With Source sysfs it is empty, or only about files. */
static bool concerns_pma(const char *why)
{
	return strstr(why, "the PMA") || strstr(why, " at LID ");
}

static const char *mend_for_umad(const char *why, bool is_subagents)
{
	if (strstr(why, "ib_umad"))
		return "Run: modprobe ib_umad";
	if (strstr(why, "PKey"))
		return "Set the option PKey to a partition that the port is a member of.";
	if (strstr(why, strerror(EACCES)) || strstr(why, strerror(EPERM)))
		return is_subagents ? "Apply its udev rule: udevadm trigger "
				      "--subsystem-match=infiniband_mad"
				    : "Use sudo, or ask the subagent. Do not open umad to users: "
				      "it is enough to manage the subnet.";
	if (strstr(why, "umad"))
		return "Check that /dev/infiniband has the port's umad device. A container must be "
		       "given it.";
	return "Try perfquery on that port. If it fails too, the port may be a limited member of "
	       "its partition: make it a full one, or set the option PKey.";
}

void check_umad(struct findings *findings, const struct ibc_snapshot *snapshot,
		const struct ibc_control_info *subagent)
{
	const char *who = subagent ? "the subagent" : "this user";
	size_t with_pma = 0, read = 0, before = findings->count;

	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *port = &snapshot->ports[i];

		if (!is_active_local(port) || !port->has_pma)
			continue;
		with_pma++;
		read += port->source == IBC_SOURCE_PMA;
		if (port->source == IBC_SOURCE_PMA || !concerns_pma(port->local->missing))
			continue;
		findings_add(findings, "umad",
			     subagent || geteuid() == 0 ? FINDING_FAILED : FINDING_WARNING,
			     mend_for_umad(port->local->missing, subagent), "%s can't reset %s: %s",
			     who, naming_port(port).text, port->local->missing);
	}
	if (findings->count > before)
		return;
	if (read)
		findings_add(findings, "umad", FINDING_OK, NULL, "%s reads the PMA of %zu port%s",
			     who, read, plural(read));
	else
		findings_add(findings, "umad", FINDING_SKIPPED, NULL, "%s",
			     with_pma ? "the option Source is sysfs" : "no active port has a PMA");
}

void check_ledger(struct findings *findings, const struct ibc_options *options,
		  const struct ibc_control_info *subagent)
{
	static const struct {
		enum finding_state state;
		const char *text;
		const char *mend;
	} conditions[] = {
		[IBC_LEDGER_NO_FOLDER] = { FINDING_FAILED,
					   "does not exist, so a restart loses the totals",
					   "Run: systemd-tmpfiles --create ibcounters.conf. For "
					   "another StateDir, make that folder." },
		[IBC_LEDGER_NOT_BEGUN] = { FINDING_SKIPPED, "has no ledger yet", NULL },
		[IBC_LEDGER_FORBIDDEN] = { FINDING_SKIPPED, "is closed to this user",
					   "Use sudo for this check." },
		[IBC_LEDGER_ON_NETWORK] = { FINDING_FAILED, "is on a network file system",
					    "Set StateDir to a local folder, on tmpfs if need "
					    "be." },
		[IBC_LEDGER_DISK_FULL] = { FINDING_FAILED, "is on a file system that is full",
					   "Make room there." },
		[IBC_LEDGER_CORRUPT] = { FINDING_FAILED, "has a corrupt ledger.db",
					 "Stop the subagent and collectd, move ledger.db* away, "
					 "and start them again. Totals then begin anew." },
	};
	const char *folder = subagent ? subagent->state_dir : options->state_dir;
	struct ibc_ledger_inspection ledger;

	ibc_ledger_inspect(folder, &ledger);

	enum ibc_ledger_condition condition = ledger.condition;

	if (condition == IBC_LEDGER_UNUSABLE)
		findings_add(findings, "ledger", FINDING_FAILED,
			     "Mend that, or set StateDir to another folder.", "%s", ledger.cause);
	else if (subagent && !ledger.has_subagent &&
		 (condition == IBC_LEDGER_SOUND || condition == IBC_LEDGER_NOT_BEGUN))
		findings_add(findings, "ledger", FINDING_FAILED,
			     "Let its user write that folder and the files in it. " READ_THE_LOG,
			     "the subagent keeps no totals in %s", folder);
	else if (condition != IBC_LEDGER_SOUND)
		findings_add(findings, "ledger", conditions[condition].state,
			     conditions[condition].mend, "%s %s", folder,
			     conditions[condition].text);
	else if (ledger.has_subagent || ledger.has_plugin)
		findings_add(findings, "ledger", FINDING_OK, NULL,
			     "%s is sound, and kept by %s%s%s", folder,
			     ledger.has_subagent ? "the subagent" : "",
			     ledger.has_subagent && ledger.has_plugin ? " and " : "",
			     ledger.has_plugin ? "collectd" : "");
	else
		findings_add(findings, "ledger", FINDING_OK, NULL,
			     "%s is sound; nothing keeps totals there now", folder);
}

void check_snmpd(struct findings *findings, const struct ibc_control_info *subagent)
{
	if (!subagent)
		findings_add(findings, "snmpd", FINDING_SKIPPED, NULL,
			     "only the subagent can tell whether snmpd lets it in");
	else if (subagent->has_snmpd)
		findings_add(findings, "snmpd", FINDING_OK, NULL, "the subagent is connected at %s",
			     subagent->agentx_address);
	else
		findings_add(findings, "snmpd", FINDING_WARNING,
			     "Only SNMP needs it. Add the example snmpd-agentx.conf to snmpd's "
			     "configuration, and run: systemctl restart snmpd",
			     "the subagent is not connected at %s", subagent->agentx_address);
}
