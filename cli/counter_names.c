#include "cli/counter_names.h"

#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "core/base/near_match.h"
#include "core/base/text.h"
#include "core/options/input.h"

const char *const perfquery_names[IBC_COUNTER_COUNT] = {
	[IBC_SYMBOL_ERRORS] = "SymbolErrorCounter",
	[IBC_LINK_RECOVERIES] = "LinkErrorRecoveryCounter",
	[IBC_LINK_DOWNED] = "LinkDownedCounter",
	[IBC_RCV_ERRORS] = "PortRcvErrors",
	[IBC_RCV_REMOTE_PHYS_ERRORS] = "PortRcvRemotePhysicalErrors",
	[IBC_RCV_SWITCH_RELAY_ERRORS] = "PortRcvSwitchRelayErrors",
	[IBC_XMIT_DISCARDS] = "PortXmitDiscards",
	[IBC_XMIT_CONSTRAINT_ERRORS] = "PortXmitConstraintErrors",
	[IBC_RCV_CONSTRAINT_ERRORS] = "PortRcvConstraintErrors",
	[IBC_LINK_INTEGRITY_ERRORS] = "LocalLinkIntegrityErrors",
	[IBC_BUFFER_OVERRUNS] = "ExcessiveBufferOverrunErrors",
	[IBC_VL15_DROPPED] = "VL15Dropped",
	[IBC_XMIT_OCTETS] = "PortXmitData",
	[IBC_RCV_OCTETS] = "PortRcvData",
	[IBC_XMIT_PACKETS] = "PortXmitPkts",
	[IBC_RCV_PACKETS] = "PortRcvPkts",
	[IBC_XMIT_WAIT] = "PortXmitWait",
	[IBC_QP1_DROPPED] = "QP1Dropped",
	[IBC_UNICAST_XMIT_PACKETS] = "PortUnicastXmitPkts",
	[IBC_UNICAST_RCV_PACKETS] = "PortUnicastRcvPkts",
	[IBC_MULTICAST_XMIT_PACKETS] = "PortMulticastXmitPkts",
	[IBC_MULTICAST_RCV_PACKETS] = "PortMulticastRcvPkts",
};

static bool is_name(struct ibc_near_matches *near, const char *name)
{
	ibc_near_matches_offer(near, name);
	return strcasecmp(near->word, name) == 0;
}

/* 0, with a message, if @word names nothing. */
static ibc_counter_set counters_named(const char *word)
{
	struct ibc_near_matches near = { .word = word };
	char hint[IBC_MESSAGE_SIZE] = "";

	if (is_name(&near, "errors"))
		return IBC_ERROR_COUNTERS;
	if (is_name(&near, "traffic"))
		return IBC_TRAFFIC_COUNTERS;
	if (is_name(&near, "all"))
		return IBC_ALL_COUNTERS;
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		if (is_name(&near, ibc_counters[counter].name) ||
		    is_name(&near, perfquery_names[counter]))
			return IBC_BIT(counter);
	ibc_near_matches_append(&near, hint, sizeof(hint));
	output_error("--counters: no counter is called \"%s\"%s", word,
		     hint[0] ? hint : "; give errors, traffic, all, or names as show prints them");
	return 0;
}

bool counter_names_parse(const char *list, ibc_counter_set *counters)
{
	char *copy = output_need(strdup(list));
	ibc_counter_set named = IBC_ALL_COUNTERS;

	*counters = 0;
	for (char *rest = copy; rest && named; *counters |= named)
		named = counters_named(ibc_input_trim(strsep(&rest, ",")));
	free(copy);
	return named;
}
