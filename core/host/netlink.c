#include "core/host/netlink.h"

#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <rdma/rdma_netlink.h>
#include <stdalign.h>
#include <string.h>

#define RDMA_TYPE(command) RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command)
#define SEQUENCE 1
#define REQUEST_SIZE 64
/* The most that the kernel puts in one datagram. */
#define REPLY_SIZE 32768

/* The valid attribute of @type in a message's payload or a nest's; NULL if there is none. */
static const struct nlattr *find(const void *payload, size_t length, uint16_t type,
				 enum mnl_attr_data_type kind)
{
	const char *end = (const char *)payload + length;

	for (const struct nlattr *attribute = payload;
	     mnl_attr_ok(attribute, (int)(end - (const char *)attribute));
	     attribute = mnl_attr_next(attribute))
		if (mnl_attr_get_type(attribute) == type)
			return mnl_attr_validate(attribute, kind) < 0 ? NULL : attribute;
	return NULL;
}

static const struct nlattr *in_message(const struct nlmsghdr *message, uint16_t type,
				       enum mnl_attr_data_type kind)
{
	return find(mnl_nlmsg_get_payload(message), mnl_nlmsg_get_payload_len(message), type, kind);
}

static const struct nlattr *in_nest(const struct nlattr *nest, uint16_t type,
				    enum mnl_attr_data_type kind)
{
	return find(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), type, kind);
}

static bool is_about(const struct nlmsghdr *message, const char *device)
{
	const struct nlattr *name =
		in_message(message, RDMA_NLDEV_ATTR_DEV_NAME, MNL_TYPE_NUL_STRING);

	return name && strcmp(mnl_attr_get_str(name), device) == 0;
}

int ibc_netlink_parse_device(const struct nlmsghdr *message, struct ibc_netlink_device *device)
{
	const struct nlattr *index = in_message(message, RDMA_NLDEV_ATTR_DEV_INDEX, MNL_TYPE_U32);
	const struct nlattr *guid = in_message(message, RDMA_NLDEV_ATTR_NODE_GUID, MNL_TYPE_U64);

	if (!is_about(message, device->name) || !index || !guid ||
	    mnl_attr_get_u64(guid) != device->node_guid)
		return -ENODEV;
	device->index = mnl_attr_get_u32(index);
	device->has_index = true;
	return 0;
}

static int parse_counter(const struct nlattr *entry, struct ibc_hw_set *set)
{
	const struct nlattr *name =
		in_nest(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, MNL_TYPE_NUL_STRING);
	const struct nlattr *value =
		in_nest(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, MNL_TYPE_U64);

	if (!name || !value)
		return -EBADMSG;

	struct ibc_hw_counter *counter = ibc_hw_set_add(set, mnl_attr_get_str(name));

	if (!counter)
		return -ENOMEM;
	counter->value = mnl_attr_get_u64(value);
	counter->is_read = true;
	return 0;
}

int ibc_netlink_parse_counters(const struct nlmsghdr *message, const char *device,
			       struct ibc_hw_set *set)
{
	const struct nlattr *table =
		in_message(message, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, MNL_TYPE_NESTED);
	const struct nlattr *entry;
	int error = 0;

	if (!is_about(message, device))
		return -ENODEV;
	if (!table)
		return -EBADMSG;
	mnl_attr_for_each_nested(entry, table)
		if (!error && mnl_attr_get_type(entry) == RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY)
			error = parse_counter(entry, set);
	return error;
}

int ibc_netlink_parse_ipoib_mode(const struct nlmsghdr *message, struct ibc_ipoib_link *link)
{
	const size_t header = sizeof(struct ifinfomsg);

	if (mnl_nlmsg_get_payload_len(message) < header)
		return -EBADMSG;

	const void *payload = mnl_nlmsg_get_payload_offset(message, header);
	size_t length = mnl_nlmsg_get_payload_len(message) - header;
	const struct nlattr *name = find(payload, length, IFLA_IFNAME, MNL_TYPE_NUL_STRING);
	const struct nlattr *info = find(payload, length, IFLA_LINKINFO, MNL_TYPE_NESTED);
	const struct nlattr *data = info ? in_nest(info, IFLA_INFO_DATA, MNL_TYPE_NESTED) : NULL;
	const struct nlattr *mode = data ? in_nest(data, IFLA_IPOIB_MODE, MNL_TYPE_U16) : NULL;

	if (!name || strcmp(mnl_attr_get_str(name), link->name) != 0)
		return -ENODEV;
	if (!mode)
		return -EBADMSG;
	link->mode = mnl_attr_get_u16(mode) == IPOIB_MODE_CONNECTED ? IBC_IPOIB_CONNECTED
								    : IBC_IPOIB_DATAGRAM;
	return 0;
}

struct query {
	struct ibc_netlink_device *device;
	struct ibc_hw_set *set;
	struct ibc_ipoib_link *link;
	int error;
};

static int on_device(const struct nlmsghdr *message, void *context)
{
	struct query *query = context;

	query->error = ibc_netlink_parse_device(message, query->device);
	return query->error ? MNL_CB_OK : MNL_CB_STOP;
}

static int on_counters(const struct nlmsghdr *message, void *context)
{
	struct query *query = context;

	query->error = ibc_netlink_parse_counters(message, query->device->name, query->set);
	return MNL_CB_STOP;
}

static int on_link(const struct nlmsghdr *message, void *context)
{
	struct query *query = context;

	query->error = ibc_netlink_parse_ipoib_mode(message, query->link);
	return MNL_CB_STOP;
}

static int exchange(struct mnl_socket *socket, const struct nlmsghdr *request, mnl_cb_t on_reply,
		    struct query *query)
{
	alignas(struct nlmsghdr) char reply[REPLY_SIZE];
	int state = MNL_CB_OK;

	if (mnl_socket_bind(socket, 0, MNL_SOCKET_AUTOPID) < 0 ||
	    mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return -errno;
	while (state == MNL_CB_OK) {
		ssize_t length = mnl_socket_recvfrom(socket, reply, sizeof(reply));

		if (length < 0)
			return -errno;
		state = mnl_cb_run(reply, length, SEQUENCE, mnl_socket_get_portid(socket), on_reply,
				   query);
	}
	return state == MNL_CB_ERROR ? -errno : query->error;
}

static int ask(int bus, const struct nlmsghdr *request, mnl_cb_t on_reply, struct query query)
{
	/* The kernel answers within the send, so there is never anything to wait for. */
	struct mnl_socket *socket = mnl_socket_open2(bus, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (!socket)
		return -errno;
	query.error = -ENODEV;

	int error = exchange(socket, request, on_reply, &query);

	mnl_socket_close(socket);
	return error;
}

static struct nlmsghdr *start_request(void *buffer, uint16_t type, uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	request->nlmsg_seq = SEQUENCE;
	return request;
}

int ibc_netlink_read_port(struct ibc_netlink_device *device, unsigned int port,
			  struct ibc_hw_set *set)
{
	alignas(struct nlmsghdr) char buffer[REQUEST_SIZE] = { 0 };
	struct query query = { .device = device, .set = set };
	int error = 0;

	if (!device->has_index)
		error = ask(NETLINK_RDMA,
			    start_request(buffer, RDMA_TYPE(RDMA_NLDEV_CMD_GET), NLM_F_DUMP),
			    on_device, query);
	if (error)
		return error;

	struct nlmsghdr *request = start_request(buffer, RDMA_TYPE(RDMA_NLDEV_CMD_STAT_GET), 0);

	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	error = ask(NETLINK_RDMA, request, on_counters, query);
	if (error)
		ibc_hw_set_clear(set);
	return error;
}

int ibc_netlink_read_ipoib_mode(struct ibc_ipoib_link *link)
{
	alignas(struct nlmsghdr) char buffer[REQUEST_SIZE] = { 0 };
	struct nlmsghdr *request = start_request(buffer, RTM_GETLINK, 0);
	struct ifinfomsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->ifi_index = (int)link->ifindex;
	return ask(NETLINK_ROUTE, request, on_link, (struct query){ .link = link });
}
