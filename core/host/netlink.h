/* Netlink. Each call has a socket of its own, and can hang as a sysfs read can. */
#ifndef IBC_HOST_NETLINK_H
#define IBC_HOST_NETLINK_H

#include "core/host/hw_set.h"
#include "core/model/ipoib.h"

struct nlmsghdr;

struct ibc_netlink_device {
	const char *name;
	uint64_t node_guid;
	uint32_t index;
	bool has_index; /* until then, a query looks it up by name and GUID */
};

/*
 * Reads all of a port's hw counters with one call to the driver. Returns 0 or a negative errno,
 * and then leaves @set empty: -ENODEV if this network namespace has no such device, -EINVAL if
 * the driver has no counters or fails, -EMSGSIZE if it has too many for the kernel's reply.
 */
int ibc_netlink_read_port(struct ibc_netlink_device *device, unsigned int port,
			  struct ibc_hw_set *set);

/* Sets the mode of the interface that has @link's index and name. Returns as above. */
int ibc_netlink_read_ipoib_mode(struct ibc_ipoib_link *link);

/* The parsers of the replies. Each returns -ENODEV for a message about another device. */
int ibc_netlink_parse_device(const struct nlmsghdr *message, struct ibc_netlink_device *device);
int ibc_netlink_parse_counters(const struct nlmsghdr *message, const char *device,
			       struct ibc_hw_set *set);
int ibc_netlink_parse_ipoib_mode(const struct nlmsghdr *message, struct ibc_ipoib_link *link);

#endif
