/*
 * The IPv4 address that the proxy has given to each switch. The proxy keeps them in a file with a
 * GUID and an address on each line, and other programs may read it. Addresses are in host order.
 */
#ifndef IBC_SNAPSHOT_SWITCH_ADDRESSES_H
#define IBC_SNAPSHOT_SWITCH_ADDRESSES_H

#include <netinet/in.h>
#include <stddef.h>
#include <stdint.h>

#define IBC_PROXY_STATE_DIR "/var/lib/ibcounters-proxy"
/* The file's name in that folder. */
#define IBC_ADDRESSES_FILE "addresses"
/* More than a subnet has LIDs. */
#define IBC_MOST_ADDRESSES 65534

struct ibc_switch_address {
	uint64_t guid;
	uint32_t address;
};

/* Starts zeroed. No GUID and no address occurs twice. */
struct ibc_switch_addresses {
	struct ibc_switch_address *all; /* by GUID */
	size_t count;
};

/*
 * Returns 0 or a negative errno, which is -ENOENT if there is no file. After a failure the list
 * is empty, and @error, of IBC_OPTION_ERROR_SIZE bytes, names the file and the cause.
 */
int ibc_addresses_load(struct ibc_switch_addresses *addresses, const char *path, char *error);
void ibc_addresses_free(struct ibc_switch_addresses *addresses);

/* For a switch that has none, and an address that is free. 0 or -ENOMEM. */
int ibc_addresses_add(struct ibc_switch_addresses *addresses, uint64_t guid, uint32_t address);

/* Each returns 0 if there is none. */
uint32_t ibc_address_of(const struct ibc_switch_addresses *addresses, uint64_t guid);
uint64_t ibc_address_owner(const struct ibc_switch_addresses *addresses, uint32_t address);

/* The dotted form. It lasts as long as the enclosing block. */
#define ibc_address_text(address) ibc_address_format((char[INET_ADDRSTRLEN]){ 0 }, address)
const char *ibc_address_format(char *out, uint32_t address);

#endif
