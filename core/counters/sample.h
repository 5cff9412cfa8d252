/* What a source read from a port, before any accounting. */
#ifndef IBC_COUNTERS_SAMPLE_H
#define IBC_COUNTERS_SAMPLE_H

#include <stdbool.h>

#include "core/counters/counters.h"

/* Room, with the NUL, for a device name (IB_DEVICE_NAME_MAX) or a GUID as text. */
#define IBC_KEY_SIZE 64
/* Room for a node's description or its name from the map. */
#define IBC_NAME_SIZE 65
/* Room for a driver counter's name. It has to fit in an OID beside the key. */
#define IBC_DRIVER_NAME_SIZE 49

enum ibc_source {
	IBC_SOURCE_PMA,
	IBC_SOURCE_SYSFS,
	IBC_SOURCE_NONE
};

/* The PMA counts data in words of this size. */
#define IBC_PMA_OCTETS_PER_UNIT 4

struct ibc_sample {
	ibc_counter_set present;
	ibc_counter_set wide;	 /* 64 bits; the rest have their PortCounters width */
	ibc_counter_set wraps;	 /* narrow counters that wrap where others stick */
	uint8_t octets_per_unit; /* of IBC_OCTET_COUNTERS: 4 on InfiniBand */
	uint64_t instance; /* changes when the driver is reloaded or the host boots; 0 if unknown */
	uint64_t value[IBC_COUNTER_COUNT]; /* as the hardware has it, unscaled */
};

/* The members of @sample that are not 0. */
ibc_counter_set ibc_sample_nonzero(const struct ibc_sample *sample);

/* The values of PortInfo's PortState. */
enum ibc_port_state {
	IBC_STATE_DOWN = 1,
	IBC_STATE_INIT,
	IBC_STATE_ARMED,
	IBC_STATE_ACTIVE
};

enum ibc_speed {
	IBC_SPEED_UNKNOWN,
	IBC_SPEED_SDR,
	IBC_SPEED_DDR,
	IBC_SPEED_QDR,
	IBC_SPEED_FDR10,
	IBC_SPEED_FDR,
	IBC_SPEED_EDR,
	IBC_SPEED_HDR,
	IBC_SPEED_NDR,
	IBC_SPEED_XDR,
	IBC_SPEED_COUNT
};

struct ibc_speed_info {
	const char *name;
	uint32_t lane_mbps; /* as the kernel's rate file counts it */
};

extern const struct ibc_speed_info ibc_speeds[IBC_SPEED_COUNT];

enum ibc_link_layer {
	IBC_LINK_UNKNOWN,
	IBC_LINK_INFINIBAND,
	IBC_LINK_ETHERNET,
	IBC_LINK_OMNI_PATH
};

enum ibc_status_field {
	IBC_HAS_STATE = 1 << 0,
	IBC_HAS_PHYS_STATE = 1 << 1,
	IBC_HAS_RATE = 1 << 2, /* with lanes and speed */
	IBC_HAS_CAP_MASK = 1 << 3,
	IBC_HAS_LID = 1 << 4,
	IBC_HAS_LMC = 1 << 5,
	IBC_HAS_SM_LID = 1 << 6,
	IBC_HAS_SM_SL = 1 << 7,
};

struct ibc_port_status {
	uint64_t guid; /* the port's; 0 if unknown */
	uint32_t rate_mbps;
	uint32_t cap_mask;
	uint16_t lid;
	uint16_t sm_lid;
	uint8_t known; /* enum ibc_status_field */
	uint8_t state;
	uint8_t phys_state;
	uint8_t lmc;
	uint8_t sm_sl;
	uint8_t lanes;
	uint8_t speed;	    /* enum ibc_speed */
	uint8_t link_layer; /* enum ibc_link_layer */
};

/* The values of NodeInfo's NodeType. Every local device but a switch counts as an adapter. */
enum ibc_node_type {
	IBC_NODE_ADAPTER = 1,
	IBC_NODE_SWITCH,
	IBC_NODE_ROUTER
};

static inline bool ibc_lid_is_unicast(unsigned int lid)
{
	return lid >= 1 && lid <= 0xbfff;
}

/* The statistics of an IPoIB interface. */
enum ibc_ipoib_counter {
	IBC_IPOIB_RX_PACKETS,
	IBC_IPOIB_TX_PACKETS,
	IBC_IPOIB_RX_BYTES,
	IBC_IPOIB_TX_BYTES,
	IBC_IPOIB_RX_ERRORS,
	IBC_IPOIB_TX_ERRORS,
	IBC_IPOIB_RX_DROPPED,
	IBC_IPOIB_TX_DROPPED,
	IBC_IPOIB_MULTICAST,
	IBC_IPOIB_COUNTER_COUNT
};

/* As the kernel names them. */
extern const char *const ibc_ipoib_counter_names[IBC_IPOIB_COUNTER_COUNT];

enum ibc_ipoib_mode {
	IBC_IPOIB_MODE_UNKNOWN,
	IBC_IPOIB_DATAGRAM,
	IBC_IPOIB_CONNECTED
};

struct ibc_ipoib_link {
	char name[16];
	char device[IBC_KEY_SIZE]; /* the RDMA device; empty if it can't be told */
	uint32_t ifindex;
	uint32_t parent_ifindex; /* 0 for a parent */
	uint16_t pkey;
	uint8_t port;
	uint8_t mode; /* enum ibc_ipoib_mode */
};

#endif
