/* All that differs between RDMA drivers. */
#ifndef IBC_HOST_DRIVERS_H
#define IBC_HOST_DRIVERS_H

#include "core/host/hw_set.h"

#define IBC_MOST_SUMMANDS 2
#define IBC_MAIN_TRAFFIC (IBC_OCTET_COUNTERS | IBC_BIT(IBC_XMIT_PACKETS) | IBC_BIT(IBC_RCV_PACKETS))

/* What can be seen of a port. A driver's row may require some of it. */
enum ibc_port_trait {
	IBC_TRAIT_ETHERNET = 1 << 0,
	IBC_TRAIT_VIRTUAL = 1 << 1,
	IBC_TRAIT_NO_COUNTERS_FOLDER = 1 << 2,
};

/* A list here is fnmatch() patterns with '|' between them, or NULL. */
struct ibc_driver {
	const char *name; /* NULL for the generic treatment */

	/* A row fits a port that has all of @traits, and either one of @parents or the @marker. */
	const char *parents; /* drivers of the parent device, which may be Ethernet drivers */
	const char *marker;  /* a hw counter that no other driver has */
	unsigned int traits;

	bool no_pma;	     /* this host cannot read or reset the port by MADs */
	bool omni_path;	     /* whatever link_layer says */
	bool has_planes;     /* a second device on the same function holds the planes and the SMI */
	bool repeats_errors; /* it is a virtual function that shows the physical port's errors */

	uint8_t octets_per_unit;      /* in counters/; 0 means the usual 4 */
	ibc_counter_set always_zero;  /* files in counters/ that the driver does not fill */
	ibc_counter_set wraps;	      /* files there that wrap instead of sticking */
	const char *read_first;	      /* the one hw counter that renews the kernel's cache */
	const char *gauges;	      /* hw counters */
	const char *wraps_at_32_bits; /* hw counters */
	/* The hw counters, 64 bits wide and in true octets, whose sum takes a file's place. */
	const char *from_hw[IBC_COUNTER_COUNT][IBC_MOST_SUMMANDS];
};

/* The row for a port, or else the generic one. */
const struct ibc_driver *ibc_driver_find(const char *parent, const struct ibc_hw_set *hw,
					 unsigned int traits);
extern const struct ibc_driver ibc_generic_driver;

/* True if a function with this PCI device ID is virtual: a guest can't tell in any other way. */
bool ibc_driver_is_virtual_id(const char *parent, uint64_t pci_device);

bool ibc_list_matches(const char *list, const char *name);

#endif
