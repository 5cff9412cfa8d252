#include "snmp-subagent/agentx_set.h"

#include "snmp-subagent/mib_ibcounters.h"
#include "snmp-subagent/walker_value.h"

static uint32_t counters_of_bits(const u_char *octets, size_t length)
{
	uint32_t counters = 0;

	for (size_t bit = 0; bit < 8 * length; bit++) {
		if (!(octets[bit / 8] & BIT_IN_OCTET(bit)))
			continue;
		if (bit >= IBC_COUNTER_COUNT)
			return 0;
		counters |= IBC_BIT(bit);
	}
	return counters;
}

static uint32_t counters_of_group(long group)
{
	static const ibc_counter_set groups[] = {
		[MIB_GROUP_ALL] = IBC_ALL_COUNTERS,
		[MIB_GROUP_ERRORS] = IBC_ERROR_COUNTERS,
		[MIB_GROUP_TRAFFIC] = IBC_TRAFFIC_COUNTERS,
	};

	return (unsigned long)group < IBC_ARRAY_SIZE(groups) ? groups[group] : 0;
}

/*
 * The counters or select bits that a write to a control names; @varbind has the control's type.
 * 0 for a value that names none, or that sets a bit which no mask can hold.
 */
static uint32_t selection_of(enum mib_syntax syntax, const netsnmp_variable_list *varbind)
{
	if (syntax == MIB_COUNTER_SET || syntax == MIB_OCTETS)
		return counters_of_bits(varbind->val.string, varbind->val_len);
	if (syntax == MIB_INTEGER)
		return counters_of_group(*varbind->val.integer);
	return (uint32_t)*varbind->val.integer;
}

static int refuse(struct plan *plan, int status, const char *reason)
{
	plan->reason = reason;
	return status;
}

static int refuse_if(struct plan *plan, enum ibc_refusal refusal)
{
	static const struct {
		int status;
		const char *reason;
	} errors[] = {
		[IBC_ACCEPTED] = { SNMP_ERR_NOERROR, NULL },
		[IBC_BAD_SELECTION] = { SNMP_ERR_WRONGVALUE,
					"it selects no counter, or has an undefined bit" },
		[IBC_NO_SUCH_TARGET] = { SNMP_ERR_NOCREATION,
					 "there is no such port or interface" },
		[IBC_NOT_ALLOWED] = { SNMP_ERR_NOACCESS,
				      "the option AllowReset does not allow it" },
		[IBC_NO_PMA] = { SNMP_ERR_INCONSISTENTVALUE,
				 "the port has no PMA to take select bits; use ibcReset" },
		[IBC_TOO_MANY] = { SNMP_ERR_RESOURCEUNAVAILABLE,
				   "its resets do not fit in the time; split it, or start a job" },
		[IBC_JOB_RUNNING] = { SNMP_ERR_INCONSISTENTVALUE, "a job is still active" },
	};

	return refuse(plan, errors[refusal].status, errors[refusal].reason);
}

static void merge_reset(struct plan *plan, const struct ibc_reset *reset,
			netsnmp_request_info *request)
{
	for (size_t i = 0; i < plan->reset_count; i++) {
		struct ibc_reset *known = &plan->resets[i];

		if (known->kind == reset->kind && known->port == reset->port &&
		    known->ifindex == reset->ifindex && strcmp(known->key, reset->key) == 0) {
			known->mask |= reset->mask;
			return;
		}
	}
	plan->reset_requests[plan->reset_count] = request;
	plan->resets[plan->reset_count++] = *reset;
}

static int add_reset(struct plan *plan, const struct mib_cell *cell,
		     const struct ibc_options *options, netsnmp_request_info *request)
{
	struct ibc_reset reset = {
		.kind = cell->column->kind,
		.mask = selection_of(cell->column->syntax, request->requestvb),
	};
	size_t refused_index;

	/* Without a row the target stays empty, and the core finds none. */
	if (cell->row && reset.kind == IBC_RESET_IPOIB_BASELINE) {
		reset.ifindex = ((const struct ibc_ipoib_view *)cell->row)->link.ifindex;
	} else if (cell->row) {
		const struct ibc_port_view *port = cell->row;

		ibc_text_copy(reset.key, sizeof(reset.key), port->node->key);
		reset.port = port->number;
	}

	/* Each reset is checked before the merge, which would hide an empty selection. */
	int status = refuse_if(
		plan, ibc_reset_check(cell->view->snapshot, options, &reset, 1, &refused_index));

	if (!status)
		merge_reset(plan, &reset, request);
	return status;
}

static int add_job(struct plan *plan, const struct mib_cell *cell, netsnmp_request_info *request)
{
	ibc_counter_set counters = selection_of(cell->column->syntax, request->requestvb);
	bool baseline = cell->column->kind == IBC_RESET_BASELINE;

	if (!counters)
		return refuse_if(plan, IBC_BAD_SELECTION);
	if (plan->job_request && plan->job.baseline != baseline)
		return refuse(plan, SNMP_ERR_INCONSISTENTVALUE,
			      "a job either clears counters or sets a baseline");
	plan->job_request = request;
	plan->job.counters |= counters;
	plan->job.baseline = baseline;
	return SNMP_ERR_NOERROR;
}

static int add_target(struct plan *plan, netsnmp_request_info *request)
{
	const netsnmp_variable_list *varbind = request->requestvb;
	char key[IBC_KEY_SIZE] = "";

	if (varbind->val_len >= sizeof(key))
		return refuse(plan, SNMP_ERR_WRONGLENGTH, "ibcJobTarget is longer than any key");
	/* The core takes an empty key to mean every port, which only "*" may ask for. */
	if (!varbind->val_len || memchr(varbind->val.string, '\0', varbind->val_len))
		return refuse(plan, SNMP_ERR_WRONGVALUE, "ibcJobTarget is empty or holds a NUL");
	memcpy(key, varbind->val.string, varbind->val_len);
	if (strcmp(key, MIB_EVERYTHING) == 0)
		key[0] = '\0';
	if (plan->target_request && strcmp(key, plan->job.key) != 0)
		return refuse(plan, SNMP_ERR_INCONSISTENTVALUE, "a job has only one target");
	plan->target_request = request;
	ibc_text_copy(plan->job.key, sizeof(plan->job.key), key);
	return SNMP_ERR_NOERROR;
}

static int add_note(struct plan *plan, netsnmp_request_info *request)
{
	const netsnmp_variable_list *varbind = request->requestvb;
	char note[IBC_NOTE_SIZE] = "";

	if (varbind->val_len >= sizeof(note))
		return refuse(plan, SNMP_ERR_WRONGLENGTH, "ibcResetNote is longer than 128 octets");
	if (varbind->val_len)
		ibc_text_printable(note, sizeof(note), (const char *)varbind->val.string,
				   varbind->val_len);
	if (plan->note_request && strcmp(note, plan->job.requester.note) != 0)
		return refuse(plan, SNMP_ERR_INCONSISTENTVALUE, "a SET has only one ibcResetNote");
	plan->note_request = request;
	ibc_text_copy(plan->job.requester.note, IBC_NOTE_SIZE, note);
	return SNMP_ERR_NOERROR;
}

/* A note is not kept for a later SET, since that may be another manager's. */
static int attach_note(struct plan *plan)
{
	for (size_t i = 0; i < plan->reset_count; i++)
		plan->resets[i].requester = plan->job.requester;
	if (!plan->note_request || plan->reset_count || plan->job_request)
		return SNMP_ERR_NOERROR;
	plan->refused_request = plan->note_request;
	return refuse(plan, SNMP_ERR_INCONSISTENTVALUE,
		      "ibcResetNote needs a reset or a job in the same SET");
}

static int add_serial(struct plan *plan, const struct mib_view *view, netsnmp_request_info *request)
{
	unsigned long serial = *request->requestvb->val.integer;

	if (serial > PLAN_LARGEST_SERIAL)
		return refuse(plan, SNMP_ERR_WRONGVALUE, "ibcResetSerial is never negative");
	if (serial != view->serial)
		return refuse(plan, SNMP_ERR_INCONSISTENTVALUE,
			      "ibcResetSerial has another value; this may be a repeat");
	plan->serial_request = request;
	return SNMP_ERR_NOERROR;
}

static int add_acknowledgement(struct plan *plan, const struct ibc_problem *problem,
			       netsnmp_request_info *request)
{
	if (*request->requestvb->val.integer != TV_TRUE)
		return refuse(plan, SNMP_ERR_WRONGVALUE,
			      "ibcProblemAcknowledge takes only true(1)");
	if (!problem)
		return refuse(plan, SNMP_ERR_NOCREATION, "there is no such problem");

	struct ibc_acknowledgement *added = &plan->acknowledgements[plan->acknowledgement_count++];

	*added = (struct ibc_acknowledgement){ .port = problem->ends[0].port,
					       .kind = problem->kind };
	ibc_text_copy(added->key, sizeof(added->key), problem->ends[0].key);
	plan->acknowledgement_request = request;
	return SNMP_ERR_NOERROR;
}

static int add_request(struct plan *plan, const struct mib_walker *walker,
		       const struct ibc_options *options, netsnmp_request_info *request)
{
	const netsnmp_variable_list *varbind = request->requestvb;
	struct mib_cell cell = walker_find(walker, varbind->name, varbind->name_length);

	if (!cell.column || cell.column->action == MIB_READ_ONLY)
		return refuse(plan, SNMP_ERR_NOTWRITABLE,
			      "the object can't be written; ibcReset clears counters");
	if (varbind->type != value_type(cell.column->syntax))
		return refuse(plan, SNMP_ERR_WRONGTYPE, "the value is not of the object's type");
	if (cell.column->action == MIB_RESET)
		return add_reset(plan, &cell, options, request);
	if (cell.column->action == MIB_ACKNOWLEDGE)
		return add_acknowledgement(plan, cell.row, request);
	if (!cell.row)
		return refuse(plan, SNMP_ERR_NOCREATION, "a scalar's only instance is 0");
	if (cell.column->action == MIB_START_JOB)
		return add_job(plan, &cell, request);
	if (cell.column->action == MIB_NAME_JOB_TARGET)
		return add_target(plan, request);
	if (cell.column->action == MIB_GIVE_NOTE)
		return add_note(plan, request);
	return add_serial(plan, &walker->view, request);
}

static int check_resets(struct plan *plan, const struct ibc_snapshot *snapshot,
			const struct ibc_options *options)
{
	size_t refused_index;
	enum ibc_refusal refusal =
		ibc_reset_check(snapshot, options, plan->resets, plan->reset_count, &refused_index);

	if (refusal)
		plan->refused_request = plan->reset_requests[refused_index];
	return refuse_if(plan, refusal);
}

static int check_job(struct plan *plan, const struct ibc_snapshot *snapshot,
		     const struct ibc_options *options)
{
	plan->refused_request = plan->target_request ? plan->target_request : plan->job_request;
	if (!plan->refused_request)
		return SNMP_ERR_NOERROR;
	if (!plan->target_request || !plan->job_request)
		return refuse(plan, SNMP_ERR_INCONSISTENTVALUE,
			      "a job needs ibcJobTarget and what to reset in the same SET");

	enum ibc_refusal refusal = ibc_job_check(snapshot, options, &plan->job);

	/* Here the target is a value, so noCreation would be wrong. */
	if (refusal == IBC_NO_SUCH_TARGET)
		return refuse(plan, SNMP_ERR_INCONSISTENTVALUE, "ibcJobTarget names no known node");
	return refuse_if(plan, refusal);
}

int plan_make(struct plan *plan, const struct mib_walker *walker, const struct ibc_options *options,
	      netsnmp_request_info *requests)
{
	size_t count = 1;

	for (const netsnmp_request_info *request = requests->next; request; request = request->next)
		count++;
	*plan = (struct plan){
		.resets = calloc(count, sizeof(struct ibc_reset)),
		.reset_requests = calloc(count, sizeof(netsnmp_request_info *)),
		.acknowledgements = calloc(count, sizeof(struct ibc_acknowledgement)),
		.refused_request = requests,
	};
	if (!plan->resets || !plan->reset_requests || !plan->acknowledgements)
		return refuse(plan, SNMP_ERR_RESOURCEUNAVAILABLE, "out of memory");

	int status = SNMP_ERR_NOERROR;

	for (netsnmp_request_info *request = requests; request && !status;
	     request = request->next) {
		plan->refused_request = request;
		status = add_request(plan, walker, options, request);
	}
	if (!status)
		status = attach_note(plan);
	if (!status)
		status = check_resets(plan, walker->view.snapshot, options);
	if (!status)
		status = check_job(plan, walker->view.snapshot, options);
	return status;
}

void plan_free(struct plan *plan)
{
	free(plan->resets);
	free(plan->reset_requests);
	free(plan->acknowledgements);
}
