/*
 * Walks one subtree under each community in turn, as a poller does with many devices.
 * Usage: walk_communities ADDRESS OID COMMUNITY... Prints how many values each one has.
 */
#include <net-snmp/net-snmp-config.h>

#include <net-snmp/net-snmp-includes.h>

#include <stdbool.h>

#include "core/base/clock.h"

#define REPETITIONS 50

/* Returns the number of values, or -1 if a request fails. */
static long walk(netsnmp_session *session, const oid *root, size_t root_length)
{
	oid last[MAX_OID_LEN];
	size_t length = root_length;
	long values = 0;

	memcpy(last, root, length * sizeof(oid));
	for (bool inside = true; inside;) {
		netsnmp_pdu *request = snmp_pdu_create(SNMP_MSG_GETBULK), *reply = NULL;

		request->non_repeaters = 0;
		request->max_repetitions = REPETITIONS;
		snmp_add_null_var(request, last, length);
		if (snmp_synch_response(session, request, &reply) != STAT_SUCCESS ||
		    reply->errstat || !reply->variables)
			return -1;
		for (const netsnmp_variable_list *value = reply->variables; value && inside;
		     value = value->next_variable) {
			length = value->name_length;
			memcpy(last, value->name, length * sizeof(oid));
			inside = value->type != SNMP_ENDOFMIBVIEW &&
				 !netsnmp_oid_is_subtree(root, root_length, last, length);
			values += inside;
		}
		snmp_free_pdu(reply);
	}
	return values;
}

int main(int argc, char **argv)
{
	oid root[MAX_OID_LEN];
	size_t length = MAX_OID_LEN;

	/* Not even a numeric OID can be read until the MIB's tree exists. */
	setenv("MIBS", "", 1);
	netsnmp_init_mib();
	if (argc < 4 || !read_objid(argv[2], root, &length))
		return EXIT_FAILURE;
	for (int i = 3; i < argc; i++) {
		netsnmp_session settings;

		snmp_sess_init(&settings);
		settings.version = SNMP_VERSION_2c;
		settings.timeout = 30 * IBC_SECOND;
		settings.peername = argv[1];
		settings.community = (u_char *)argv[i];
		settings.community_len = strlen(argv[i]);

		netsnmp_session *session = snmp_open(&settings);
		long values = session ? walk(session, root, length) : -1;

		if (values < 0) {
			fprintf(stderr, "walk_communities: no answer for %s\n", argv[i]);
			return EXIT_FAILURE;
		}
		printf("%ld\n", values);
		snmp_close(session);
	}
	return EXIT_SUCCESS;
}
