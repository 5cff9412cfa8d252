#include "core/snapshot/switch_addresses.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/options/input.h"

#define LARGEST_FILE (4 << 20)

static int compare_guid(const void *guid, const void *entry)
{
	return IBC_COMPARE(*(const uint64_t *)guid,
			   ((const struct ibc_switch_address *)entry)->guid);
}

static size_t seek(const struct ibc_switch_addresses *addresses, uint64_t guid)
{
	return ibc_array_seek(addresses->all, addresses->count, sizeof(*addresses->all), &guid,
			      compare_guid);
}

int ibc_addresses_add(struct ibc_switch_addresses *addresses, uint64_t guid, uint32_t address)
{
	size_t at = seek(addresses, guid);
	struct ibc_switch_address *all =
		ibc_array_insert(addresses->all, &addresses->count, sizeof(*all), at);

	if (!all)
		return -ENOMEM;
	all[at] = (struct ibc_switch_address){ guid, address };
	addresses->all = all;
	return 0;
}

uint32_t ibc_address_of(const struct ibc_switch_addresses *addresses, uint64_t guid)
{
	size_t at = seek(addresses, guid);

	if (at == addresses->count || addresses->all[at].guid != guid)
		return 0;
	return addresses->all[at].address;
}

uint64_t ibc_address_owner(const struct ibc_switch_addresses *addresses, uint32_t address)
{
	for (size_t i = 0; i < addresses->count; i++)
		if (addresses->all[i].address == address)
			return addresses->all[i].guid;
	return 0;
}

const char *ibc_address_format(char *out, uint32_t address)
{
	return inet_ntop(AF_INET, &(struct in_addr){ htonl(address) }, out, INET_ADDRSTRLEN);
}

static int parse_line(void *context, char *line, char *error)
{
	struct ibc_switch_addresses *addresses = context;
	char *dotted = line + strcspn(line, IBC_BLANKS);
	struct in_addr address;
	uint64_t guid;

	if (*dotted)
		*dotted++ = '\0';
	dotted = ibc_input_trim(dotted);
	if (!ibc_input_whole(line, &guid) || !guid || inet_pton(AF_INET, dotted, &address) != 1 ||
	    !address.s_addr)
		return ibc_refuse(error, "expected a GUID and an IPv4 address");
	if (ibc_address_of(addresses, guid))
		return ibc_refuse(error, "%s has an address already", ibc_excerpt(line));
	if (ibc_address_owner(addresses, ntohl(address.s_addr)))
		return ibc_refuse(error, "%s belongs to another switch already", dotted);
	if (addresses->count == IBC_MOST_ADDRESSES)
		return ibc_refuse(error, "more than the limit of %d switches", IBC_MOST_ADDRESSES);
	if (ibc_addresses_add(addresses, guid, ntohl(address.s_addr)))
		return ibc_refuse_no_memory(error);
	return 0;
}

int ibc_addresses_load(struct ibc_switch_addresses *addresses, const char *path, char *error)
{
	char *text;
	size_t size;
	int status = ibc_input_load(path, LARGEST_FILE, &text, &size, error);

	*addresses = (struct ibc_switch_addresses){ 0 };
	if (!status)
		status = ibc_input_lines(text, size, parse_line, addresses, error);
	free(text);
	if (!status)
		return 0;
	ibc_addresses_free(addresses);
	return ibc_refuse_at(status, error, "%s", ibc_excerpt(path));
}

void ibc_addresses_free(struct ibc_switch_addresses *addresses)
{
	free(addresses->all);
	*addresses = (struct ibc_switch_addresses){ 0 };
}
