/*
 * Input: AllowReset in a byte, then varbinds. A name is that of an instance, counted back from
 * the last, less some numbers and plus others. Each is asked for; then all are written in a SET.
 */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"
#include "tests/unit/support/snmp_rig.h"

#define MOST_INSTANCES 256
#define MOST_VARBINDS 8
#define CONTROL_SUBTREE 2
/* A byte that stands for the four after it. */
#define LONG_NUMBER 0xff

/* The whole walk, as the reference for every GET and GETNEXT. */
static netsnmp_variable_list *instances[MOST_INSTANCES];
static size_t instance_count;

static int compare(const netsnmp_variable_list *a, const netsnmp_variable_list *b)
{
	return snmp_oid_compare(a->name, a->name_length, b->name, b->name_length);
}

static netsnmp_variable_list *ask(int mode, const oid *name, size_t length)
{
	netsnmp_variable_list *varbind = NULL;

	require(snmp_varlist_add_variable(&varbind, name, length, ASN_NULL, NULL, 0));
	snmp_rig_serve(mode, varbind, NULL);
	return varbind;
}

static bool has_value(const netsnmp_variable_list *varbind)
{
	return varbind->type != ASN_NULL && varbind->type < SNMP_NOSUCHOBJECT;
}

static void set_up(void)
{
	snmp_rig_set_up();

	netsnmp_variable_list *next =
		ask(MODE_GETNEXT, ibcounters_mib.root, ibcounters_mib.root_length);

	for (; has_value(next); next = ask(MODE_GETNEXT, next->name, next->name_length)) {
		require(instance_count < MOST_INSTANCES);
		require(!instance_count || compare(instances[instance_count - 1], next) < 0);
		instances[instance_count++] = next;
	}
	snmp_free_varbind(next);
}

/* The place of the first instance after @varbind, or at it too unless @strictly. */
static size_t seek(const netsnmp_variable_list *varbind, bool strictly)
{
	size_t place = 0;

	while (place < instance_count && compare(instances[place], varbind) < (int)strictly)
		place++;
	return place;
}

static bool exists(const netsnmp_variable_list *varbind)
{
	return seek(varbind, true) != seek(varbind, false);
}

static void check_reads(const netsnmp_variable_list *varbind)
{
	netsnmp_variable_list *got = ask(MODE_GET, varbind->name, varbind->name_length);
	netsnmp_variable_list *next = ask(MODE_GETNEXT, varbind->name, varbind->name_length);
	size_t place = seek(varbind, true);

	require(compare(got, varbind) == 0 && has_value(got) == exists(varbind));
	require(has_value(next) == (place < instance_count));
	require(compare(next, has_value(next) ? instances[place] : varbind) == 0);
	snmp_free_varbind(got);
	snmp_free_varbind(next);
}

static size_t take_name(struct input *input, oid *name)
{
	size_t from_last = take_number(input, 1) % instance_count;
	const netsnmp_variable_list *base = instances[instance_count - 1 - from_last];
	size_t length = base->name_length - take_number(input, 1) % base->name_length;

	memcpy(name, base->name, length * sizeof(oid));
	for (size_t more = take_number(input, 1); more && length < MAX_OID_LEN; more--) {
		oid number = take_number(input, 1);

		name[length++] = number == LONG_NUMBER ? take_number(input, 4) : number;
	}
	return length;
}

static netsnmp_variable_list *take_varbind(struct input *input, netsnmp_variable_list **list)
{
	static const u_char types[] = { ASN_OCTET_STR, ASN_INTEGER, ASN_UNSIGNED, ASN_TIMETICKS };
	oid name[MAX_OID_LEN];
	size_t length = take_name(input, name);
	u_char type = types[take_number(input, 1) % IBC_ARRAY_SIZE(types)];
	netsnmp_variable_list *varbind;

	if (type == ASN_OCTET_STR) {
		struct input text = take_copy(input, take_number(input, 1));

		varbind = snmp_varlist_add_variable(list, name, length, type, text.data, text.size);
		free((void *)text.data);
	} else {
		uint32_t bits = take_number(input, 4);
		long number = type == ASN_INTEGER ? (int32_t)bits : (long)bits;

		varbind = snmp_varlist_add_variable(list, name, length, type, &number,
						    sizeof(number));
	}
	require(varbind);
	return varbind;
}

static bool is_allowed(const char *key)
{
	const struct ibc_node_view *node = ibc_snapshot_node(snmp_rig.snapshot, key);

	return node && snmp_rig.options.allow_reset >=
			       (node->is_local ? IBC_SCOPE_LOCAL : IBC_SCOPE_FABRIC);
}

static void check_reset(const struct ibc_reset *reset)
{
	static const uint32_t defined_bits[] = {
		[IBC_RESET_COUNTERS] = IBC_ALL_COUNTERS,
		[IBC_RESET_SELECT] = EVERY_SELECT_BIT,
		[IBC_RESET_EXT_SELECT] = EVERY_EXT_SELECT_BIT,
		[IBC_RESET_BASELINE] = IBC_ALL_COUNTERS,
		[IBC_RESET_IPOIB_BASELINE] = IBC_ALL_COUNTERS,
		[IBC_RESET_DETAILS] = IBC_ALL_DETAILS,
	};

	require(reset->mask && !(reset->mask & ~defined_bits[reset->kind]));
	if (reset->kind == IBC_RESET_IPOIB_BASELINE)
		require(ibc_snapshot_interface(snmp_rig.snapshot, reset->ifindex) &&
			snmp_rig.options.allow_reset != IBC_SCOPE_NONE);
	else
		require(ibc_snapshot_port(snmp_rig.snapshot, reset->key, reset->port) &&
			is_allowed(reset->key));
}

static void check_set(netsnmp_variable_list *list)
{
	int status = snmp_rig_serve(MODE_SET_RESERVE1, list, NULL);
	bool names_everything = false;

	require(!snmp_rig.batches && !snmp_rig.jobs);
	require(snmp_rig_serve(MODE_SET_ACTION, list, NULL) == status);
	if (status) {
		require(!snmp_rig.batches && !snmp_rig.jobs && is_printable(snmp_rig.logged));
		return;
	}
	for (const netsnmp_variable_list *each = list; each; each = each->next_variable) {
		require(exists(each) && each->name[ibcounters_mib.root_length] == CONTROL_SUBTREE);
		names_everything |= each->val_len == 1 && each->val.string[0] == '*';
	}
	for (size_t i = 0; i < snmp_rig.reset_count; i++)
		check_reset(&snmp_rig.resets[i]);
	require(!snmp_rig.acknowledged.kind || strncmp(snmp_rig.acknowledged.key, "mlx5_", 5) == 0);
	if (snmp_rig.jobs) {
		require(snmp_rig.job.counters && snmp_rig.options.allow_reset != IBC_SCOPE_NONE);
		require(*snmp_rig.job.key ? is_allowed(snmp_rig.job.key) : names_everything);
	}
}

void fuzz_one(struct input *input)
{
	netsnmp_variable_list *list = NULL;

	if (!instance_count)
		set_up();
	require(instance_count);
	snmp_rig.options.allow_reset = take_number(input, 1) % (IBC_SCOPE_FABRIC + 1);
	snmp_rig.reset_count = snmp_rig.batches = snmp_rig.jobs = 0;
	snmp_rig.handler.walker.view.serial = 0;
	handler_refresh(&snmp_rig.handler);

	for (size_t i = 0; i < MOST_VARBINDS && (input->size || !list); i++)
		check_reads(take_varbind(input, &list));
	check_set(list);
	snmp_free_varbind(list);
}
