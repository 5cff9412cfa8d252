/*
 * The limit for a subagent on Net-SNMP's library: a binary search, and a constant for an answer.
 * Usage: bare_subagent AGENTX_ADDRESS ROOT_OID FILE, where FILE has a numeric OID a line, in order.
 */
#include <net-snmp/net-snmp-config.h>

#include <net-snmp/net-snmp-includes.h>

#include <net-snmp/agent/net-snmp-agent-includes.h>

#define MOST_OBJECTS 100000
#define MOST_LENGTH 48

static struct object {
	oid name[MOST_LENGTH];
	size_t length;
} objects[MOST_OBJECTS];
static size_t object_count;

static int parse(const char *text, struct object *object)
{
	object->length = MOST_LENGTH;
	return read_objid(text, object->name, &object->length);
}

static int read_objects(const char *path)
{
	FILE *file = fopen(path, "re");
	char text[512];

	if (!file)
		return 0;
	while (object_count < MOST_OBJECTS && fscanf(file, "%511s", text) == 1 &&
	       parse(text, &objects[object_count]))
		object_count++;
	fclose(file);
	return object_count > 0;
}

static const struct object *first_after(const netsnmp_variable_list *asked)
{
	size_t low = 0, high = object_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (snmp_oid_compare(objects[middle].name, objects[middle].length, asked->name,
				     asked->name_length) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < object_count ? &objects[low] : NULL;
}

static int serve(netsnmp_mib_handler *handler, netsnmp_handler_registration *registration,
		 netsnmp_agent_request_info *info, netsnmp_request_info *requests)
{
	static const struct counter64 constant = { .low = 1 };

	for (; requests && info->mode == MODE_GETNEXT; requests = requests->next) {
		const struct object *next = first_after(requests->requestvb);

		if (!next)
			continue;
		snmp_set_var_objid(requests->requestvb, next->name, next->length);
		snmp_set_var_typed_value(requests->requestvb, ASN_COUNTER64, &constant,
					 sizeof(constant));
	}
	return SNMP_ERR_NOERROR;
}

int main(int argc, char **argv)
{
	struct object root;

	if (argc != 4)
		return EXIT_FAILURE;
	snmp_enable_stderrlog();
	netsnmp_enable_subagent();
	netsnmp_ds_set_string(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_X_SOCKET, argv[1]);
	netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_PERSIST_STATE, 1);
	netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_READ_CONFIGS, 1);
	setenv("MIBS", "", 1);
	init_agent("bare_subagent");
	init_snmp("bare_subagent");
	if (!parse(argv[2], &root) || !read_objects(argv[3]) ||
	    netsnmp_register_handler(netsnmp_create_handler_registration(
		    "constants", serve, root.name, root.length, HANDLER_CAN_RONLY))) {
		fprintf(stderr, "bare_subagent: cannot serve %s under %s\n", argv[3], argv[2]);
		return EXIT_FAILURE;
	}
	for (;;)
		agent_check_and_process(1);
}
