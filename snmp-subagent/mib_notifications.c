/* The core's events as the MIB's notifications. */
#include "snmp-subagent/mib_ibcounters.h"
#include "snmp-subagent/walker_value.h"

/* The numbers of the objects under ibcEvent. */
enum object {
	TEXT = 1,
	TIME,
	NODE_KEY,
	NODE_NAME,
	PORT,
	COUNTERS,
	RATE,
	FORMER_RATE,
	ERROR_RATE,
	COUNT,
	CAUSE,
	OUTCOME,
	CONDITION,
	PROBLEM_KIND,
	SEVERITY,
	OBJECT_LIMIT
};

static bool node_name(struct mib_cell *cell)
{
	cell->text = ibc_node_name(&((const struct ibc_event *)cell->row)->node);
	return true;
}

static bool rate_or_zero(struct mib_cell *cell)
{
	if (!(((const struct ibc_event *)cell->row)->status.known & IBC_HAS_RATE))
		cell->number = 0;
	return true;
}

/* So that the objects of a problem's notification give the index of its row. */
static bool port_or_zero(struct mib_cell *cell)
{
	if (ibc_event_is_of_problem(((const struct ibc_event *)cell->row)->kind) &&
	    cell->number == IBC_SEVERAL_PORTS)
		cell->number = 0;
	return true;
}

#define EVENT(member) MIB_FIELD(struct ibc_event, member)

static const struct mib_column objects[OBJECT_LIMIT] = {
	[TEXT] = { MIB_TEXT_FIELD(struct ibc_event, text) },
	[TIME] = { EVENT(at), .syntax = MIB_TIMESTAMP },
	[NODE_KEY] = { MIB_TEXT_FIELD(struct ibc_event, node.key) },
	[NODE_NAME] = { .syntax = MIB_TEXT, .refine = node_name },
	[PORT] = { EVENT(port), .syntax = MIB_GAUGE, .refine = port_or_zero },
	[COUNTERS] = { EVENT(counters), .syntax = MIB_COUNTER_SET },
	[RATE] = { EVENT(status.rate_mbps), .syntax = MIB_GAUGE, .refine = rate_or_zero },
	[FORMER_RATE] = { EVENT(amount), .syntax = MIB_GAUGE },
	[ERROR_RATE] = { EVENT(amount), .syntax = MIB_GAUGE },
	[COUNT] = { EVENT(amount), .syntax = MIB_GAUGE },
	[CAUSE] = { EVENT(cause), .syntax = MIB_INTEGER },
	[OUTCOME] = { EVENT(outcome), .syntax = MIB_INTEGER },
	[CONDITION] = { EVENT(condition), .syntax = MIB_ENUM_FROM_ZERO },
	[PROBLEM_KIND] = { EVENT(problem_kind), .syntax = MIB_INTEGER },
	[SEVERITY] = { EVENT(severity), .syntax = MIB_INTEGER },
};

#define ABOUT_NODE (IBC_BIT(TEXT) | IBC_BIT(TIME) | IBC_BIT(NODE_KEY) | IBC_BIT(NODE_NAME))
#define ABOUT_PORT (ABOUT_NODE | IBC_BIT(PORT))

/* Each notification lists its objects in the order of their numbers. */
static const uint32_t carried[IBC_EVENT_KIND_COUNT] = {
	[IBC_EVENT_LINK_DOWN] = ABOUT_PORT,
	[IBC_EVENT_LINK_UP] = ABOUT_PORT | IBC_BIT(RATE),
	[IBC_EVENT_LINK_FLAPPED] = ABOUT_PORT | IBC_BIT(COUNT),
	[IBC_EVENT_LINK_DEGRADED] = ABOUT_PORT | IBC_BIT(RATE) | IBC_BIT(FORMER_RATE),
	[IBC_EVENT_ERROR_RATE_HIGH] = ABOUT_PORT | IBC_BIT(COUNTERS) | IBC_BIT(ERROR_RATE),
	[IBC_EVENT_COUNTER_SATURATED] = ABOUT_PORT | IBC_BIT(COUNTERS),
	[IBC_EVENT_COUNTERS_RESET] =
		ABOUT_PORT | IBC_BIT(COUNTERS) | IBC_BIT(CAUSE) | IBC_BIT(OUTCOME),
	[IBC_EVENT_OUTSIDE_RESET] = ABOUT_PORT | IBC_BIT(COUNTERS),
	[IBC_EVENT_NODE_LOST] = ABOUT_NODE,
	[IBC_EVENT_NODE_BACK] = ABOUT_NODE,
	[IBC_EVENT_CONDITION_CLEARED] = ABOUT_PORT | IBC_BIT(CONDITION),
	[IBC_EVENT_EVENTS_SUPPRESSED] = ABOUT_NODE | IBC_BIT(COUNT),
	[IBC_EVENT_PROBLEM_RAISED] = ABOUT_PORT | IBC_BIT(PROBLEM_KIND) | IBC_BIT(SEVERITY),
	[IBC_EVENT_PROBLEM_CLEARED] = ABOUT_PORT | IBC_BIT(PROBLEM_KIND) | IBC_BIT(SEVERITY),
};

/* Writes the root and @suffix to @name, which holds MAX_OID_LEN, and returns the length. */
static size_t under_root(oid *name, const oid *suffix, size_t length)
{
	memcpy(name, ibcounters_mib.root, ibcounters_mib.root_length * sizeof(oid));
	memcpy(name + ibcounters_mib.root_length, suffix, length * sizeof(oid));
	return ibcounters_mib.root_length + length;
}

static bool add_trap_oid(netsnmp_variable_list **list, enum ibc_event_kind kind)
{
	static const oid snmp_trap_oid[] = { 1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0 };
	const oid suffix[] = { 0, kind + 1 };
	oid name[MAX_OID_LEN];
	size_t length = under_root(name, suffix, IBC_ARRAY_SIZE(suffix));

	return snmp_varlist_add_variable(list, snmp_trap_oid, IBC_ARRAY_SIZE(snmp_trap_oid),
					 ASN_OBJECT_ID, name, length * sizeof(oid));
}

static bool add_object(netsnmp_variable_list **list, const struct mib_view *view,
		       const struct ibc_event *event, enum object object)
{
	struct mib_cell cell = { .view = view, .row = event, .column = &objects[object] };
	const oid suffix[] = { 1, 8, object, 0 };
	oid name[MAX_OID_LEN];
	size_t length = under_root(name, suffix, IBC_ARRAY_SIZE(suffix));
	netsnmp_variable_list *varbind =
		snmp_varlist_add_variable(list, name, length, ASN_NULL, NULL, 0);

	return varbind && value_read(&cell) && value_encode(&cell, varbind);
}

netsnmp_variable_list *notification_build(const struct mib_view *view,
					  const struct ibc_event *event)
{
	netsnmp_variable_list *list = NULL;
	bool whole = add_trap_oid(&list, event->kind);

	for (enum object object = TEXT; whole && object < OBJECT_LIMIT; object++)
		if (carried[event->kind] & IBC_BIT(object))
			whole = add_object(&list, view, event, object);
	if (whole)
		return list;
	snmp_free_varbind(list);
	return NULL;
}
