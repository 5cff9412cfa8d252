/* An IPoIB interface and its statistics. */
#ifndef IBC_MODEL_IPOIB_H
#define IBC_MODEL_IPOIB_H

#include "core/model/node.h"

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
