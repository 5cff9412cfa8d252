/*
 * Net-SNMP's access control knows nothing of switches. Around each of its checks we make the
 * request look like one for a plain community, or for the context that has the switch's name,
 * whichever way it picked the switch. The reply goes out with what the request came with.
 *
 * Net-SNMP serves only contexts that are registered, and searches their list for every value.
 * So one context is registered for all switches, and takes the name that each request needs.
 */
#include "snmp-subagent/proxy/requests.h"

#include "snmp-subagent/mib_ibcounters.h"

#define SHARED_CONTEXT "switch"
#define LONGEST_CONTEXT 32
/* Net-SNMP's own check has priority 0. */
#define BEFORE (-10)
#define AFTER 10

static const struct {
	const struct mib_module *module;
	bool needs_switch;
	bool needs_snapshot;
} modules[REQUESTS_MODULE_COUNT] = {
	{ &lldp_mib, true, true },	  { &system_mib, false, false },
	{ &interfaces_mib, true, true },  { &if_mib, true, true },
	{ &ibcounters_mib, false, true }, { &engine_mib, false, false },
};

static bool is_v3(const netsnmp_pdu *pdu)
{
	return pdu->version == SNMP_VERSION_3;
}

/* The '@' in the community, or NULL. */
static const char *suffix_of(const netsnmp_pdu *pdu)
{
	return pdu->community_len ? memchr(pdu->community, '@', pdu->community_len) : NULL;
}

static uint32_t address_asked(const netsnmp_pdu *pdu)
{
	const netsnmp_indexed_addr_pair *pair = pdu->transport_data;

	if (pdu->tDomain != netsnmpUDPDomain || pdu->transport_data_length != sizeof(*pair))
		return 0;
	return ntohl(pair->local_addr.sin.sin_addr.s_addr);
}

/* Finds the name that the request gives, if any. False if no switch could have it. */
static bool read_name(const netsnmp_pdu *pdu, char *buffer, size_t size, const char **name)
{
	const char *start = pdu->contextNameLen ? pdu->contextName : NULL;
	size_t length = pdu->contextNameLen;

	if (!is_v3(pdu) && (start = suffix_of(pdu)))
		length = (const char *)pdu->community + pdu->community_len - ++start;
	*name = start ? buffer : NULL;
	if (!start)
		return true;
	if (length >= size || memchr(start, '\0', length))
		return false;
	memcpy(buffer, start, length);
	buffer[length] = '\0';
	return true;
}

static bool admit(struct requests *requests, const netsnmp_pdu *pdu)
{
	const struct ibc_switch *entry;
	const char *name;

	requests->context->context_name = requests->own_context_name;
	requests->now = ibc_now(&ibc_system_clock);
	if (!read_name(pdu, requests->context_name, sizeof(requests->context_name), &name) ||
	    !fabric_choose(requests->fabric, name, address_asked(pdu), requests->now, &entry))
		return false;
	if (entry)
		ibc_text_copy(requests->access_name, sizeof(requests->access_name),
			      strlen(entry->name) > LONGEST_CONTEXT ? entry->node->key
								    : entry->name);
	device_describe(&requests->device, requests->fabric, entry);
	return true;
}

static int before_check(int major, int minor, void *parameters, void *context)
{
	struct requests *requests = context;
	netsnmp_pdu *pdu = ((struct view_parameters *)parameters)->pdu;

	if (minor == SNMPD_CALLBACK_ACM_CHECK_INITIAL)
		requests->is_admitted = admit(requests, pdu);
	requests->received.community_len = pdu->community_len;
	requests->received.contextName = pdu->contextName;
	requests->received.contextNameLen = pdu->contextNameLen;
	if (!is_v3(pdu)) {
		const char *suffix = suffix_of(pdu);

		if (suffix)
			pdu->community_len = suffix - (const char *)pdu->community;
	} else if (requests->is_admitted && requests->device.entry) {
		pdu->contextName = requests->access_name;
		pdu->contextNameLen = strlen(requests->access_name);
		requests->context->context_name = requests->access_name;
	}
	return SNMPERR_SUCCESS;
}

static int after_check(int major, int minor, void *parameters, void *context)
{
	struct requests *requests = context;
	struct view_parameters *check = parameters;

	check->pdu->community_len = requests->received.community_len;
	/* For a community, the check itself has replaced the context by an empty one. */
	if (is_v3(check->pdu)) {
		check->pdu->contextName = requests->received.contextName;
		check->pdu->contextNameLen = requests->received.contextNameLen;
	}
	if (!requests->is_admitted)
		check->errorcode = VACM_NOSUCHCONTEXT;
	else if (is_v3(check->pdu) && check->pdu->contextNameLen)
		requests->context->context_name = requests->context_name;
	return SNMPERR_SUCCESS;
}

static void prepare_view(struct requests *requests, struct mib_view *view)
{
	const struct fabric *fabric = requests->fabric;
	const struct ibc_switch *entry = requests->device.entry;

	if (requests->generation != fabric->generation)
		for (size_t i = 0; i < REQUESTS_MODULE_COUNT; i++)
			walker_show(&requests->walkers[i], fabric->snapshot);
	requests->generation = fabric->generation;
	view->scope = entry ? entry->node->key : NULL;
	view->now = requests->now;
	view->started_at = fabric->subagent_started_at;
}

static int on_request(netsnmp_mib_handler *handler, netsnmp_handler_registration *registration,
		      netsnmp_agent_request_info *info, netsnmp_request_info *list)
{
	struct requests *requests = registration->my_reg_void;
	struct mib_walker *walker = handler->myvoid;
	size_t i = walker - requests->walkers;

	if ((info->mode != MODE_GET && info->mode != MODE_GETNEXT) ||
	    (modules[i].needs_switch && !requests->device.entry) ||
	    (modules[i].needs_snapshot && !fabric_is_fresh(requests->fabric, requests->now)))
		return SNMP_ERR_NOERROR;
	prepare_view(requests, &walker->view);
	walker_answer(walker, info->mode, list);
	return SNMP_ERR_NOERROR;
}

static bool register_walker(struct requests *requests, struct mib_walker *walker,
			    const char *context)
{
	netsnmp_handler_registration *registration = netsnmp_create_handler_registration(
		"ibcounters-proxy", on_request, walker->module->root, walker->module->root_length,
		HANDLER_CAN_RONLY);

	if (!registration)
		return false;
	registration->handler->myvoid = walker;
	registration->my_reg_void = requests;
	registration->contextName = context ? strdup(context) : NULL;
	return netsnmp_register_handler(registration) == MIB_REGISTERED_OK;
}

static const int checks[] = { SNMPD_CALLBACK_ACM_CHECK_INITIAL, SNMPD_CALLBACK_ACM_CHECK,
			      SNMPD_CALLBACK_ACM_CHECK_SUBTREE };

bool requests_start(struct requests *requests)
{
	for (size_t i = 0; i < REQUESTS_MODULE_COUNT; i++) {
		struct mib_walker *walker = &requests->walkers[i];

		walker->module = modules[i].module;
		walker->view.context = &requests->device;
		/*
		 * sysUpTime is the host's, since the counters go on through a restart of the proxy.
		 * Were it ours, that restart would look like a reboot of every switch.
		 */
		walker->view.uptime_began = 0;
		if (!register_walker(requests, walker, NULL) ||
		    !register_walker(requests, walker, SHARED_CONTEXT))
			return false;
	}
	for (subtree_context_cache *entry = get_top_context_cache(); entry; entry = entry->next)
		if (strcmp(entry->context_name, SHARED_CONTEXT) == 0)
			requests->context = entry;
	if (!requests->context)
		return false;
	requests->own_context_name = requests->context->context_name;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(checks); i++)
		if (netsnmp_register_callback(SNMP_CALLBACK_APPLICATION, checks[i], before_check,
					      requests, BEFORE) ||
		    netsnmp_register_callback(SNMP_CALLBACK_APPLICATION, checks[i], after_check,
					      requests, AFTER))
			return false;
	return true;
}

/* Net-SNMP would free() the context's name, and the argument of every callback that is left. */
void requests_stop(struct requests *requests)
{
	if (requests->context)
		requests->context->context_name = requests->own_context_name;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(checks); i++) {
		snmp_unregister_callback(SNMP_CALLBACK_APPLICATION, checks[i], before_check,
					 requests, 1);
		snmp_unregister_callback(SNMP_CALLBACK_APPLICATION, checks[i], after_check,
					 requests, 1);
	}
}
