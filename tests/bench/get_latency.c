/*
 * Times GETs from one process, as starting snmpget takes longer than the answer does.
 * Usage: get_latency ADDRESS COMMUNITY SECONDS OID. Prints each one's seconds.
 */
#include <net-snmp/net-snmp-config.h>

#include <net-snmp/net-snmp-includes.h>

#include <unistd.h>

#include "core/base/clock.h"

#define PAUSE (2 * IBC_MILLISECOND)

static int get(netsnmp_session *session, const oid *name, size_t length)
{
	netsnmp_pdu *request = snmp_pdu_create(SNMP_MSG_GET), *reply = NULL;
	int answered;

	snmp_add_null_var(request, name, length);
	answered = snmp_synch_response(session, request, &reply) == STAT_SUCCESS &&
		   reply->errstat == SNMP_ERR_NOERROR && reply->variables->type < SNMP_NOSUCHOBJECT;
	snmp_free_pdu(reply);
	return answered;
}

int main(int argc, char **argv)
{
	netsnmp_session settings, *session;
	oid name[MAX_OID_LEN];
	size_t length = MAX_OID_LEN;
	ibc_usec began, end;

	if (argc != 5)
		return EXIT_FAILURE;
	snmp_sess_init(&settings);
	settings.peername = argv[1];
	settings.version = SNMP_VERSION_2c;
	settings.community = (u_char *)argv[2];
	settings.community_len = strlen(argv[2]);
	settings.timeout = 5 * IBC_SECOND;
	settings.retries = 0;
	session = snmp_open(&settings);
	if (!session || !read_objid(argv[4], name, &length))
		return EXIT_FAILURE;

	end = ibc_now(&ibc_system_clock) + (ibc_usec)(strtod(argv[3], NULL) * IBC_SECOND);
	while ((began = ibc_now(&ibc_system_clock)) < end) {
		if (!get(session, name, length)) {
			fprintf(stderr, "get_latency: no value at %s\n", argv[4]);
			return EXIT_FAILURE;
		}
		printf("%f\n", (double)(ibc_now(&ibc_system_clock) - began) / IBC_SECOND);
		usleep(PAUSE);
	}
	return EXIT_SUCCESS;
}
