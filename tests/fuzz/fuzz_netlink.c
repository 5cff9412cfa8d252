/* Input: the attributes of an RDMA netlink message. libmnl has checked the header by then. */
#include <libmnl/libmnl.h>
#include <stdlib.h>
#include <string.h>

#include "core/host/netlink.h"
#include "tests/fuzz/fuzz.h"

#define DEVICE "mlx5_0"
#define SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* Two counters under one name would share a total. */
static void check_names(const struct ibc_hw_set *set)
{
	char(*names)[IBC_DRIVER_NAME_SIZE] = calloc(set->count + 1, sizeof(*names));

	require(names);
	for (size_t i = 0; i < set->count; i++) {
		ibc_hw_set_name(set, i, names[i]);
		require(names[i][0] && !names[i][strspn(names[i], SAFE)]);
		for (size_t other = 0; other < i; other++)
			require(strcmp(names[i], names[other]) != 0);
	}
	free(names);
}

void fuzz_one(struct input *input)
{
	struct nlmsghdr *message = calloc(1, MNL_NLMSG_HDRLEN + input->size);
	struct ibc_netlink_device device = { .name = DEVICE, .node_guid = 1 };
	bool is_named = memmem(input->data, input->size, DEVICE, sizeof(DEVICE));
	struct ibc_ipoib_link link = { .name = DEVICE };
	struct ibc_hw_set set = { 0 };

	require(message);
	message->nlmsg_len = MNL_NLMSG_HDRLEN + input->size;
	memcpy(mnl_nlmsg_get_payload(message), input->data, input->size);

	int status = ibc_netlink_parse_device(message, &device);

	require(device.has_index == !status && (status || is_named));
	status = ibc_netlink_parse_counters(message, DEVICE, &set);
	require(status || is_named);
	status = ibc_netlink_parse_ipoib_mode(message, &link);
	require((link.mode != IBC_IPOIB_MODE_UNKNOWN) == !status && (status || is_named));
	check_names(&set);
	ibc_hw_set_clear(&set);
	free(message);
}
