/*
 * The seam to this host's kernel: RDMA devices in sysfs and netlink, and IPoIB interfaces.
 * A read can hang in a driver, so all but the listing happen on other threads.
 */
#ifndef IBC_HOST_HOST_H
#define IBC_HOST_HOST_H

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/model/ipoib.h"
#include "core/model/link.h"
#include "core/model/sample.h"
#include "core/options/options.h"

struct ibc_host_port {
	char device[IBC_KEY_SIZE];
	uint8_t port;
	bool selected; /* by Port; if not, it is listed only because Fabric may need it */
};

enum ibc_host_want {
	IBC_WANT_STATUS = 1 << 0,
	IBC_WANT_COUNTERS = 1 << 1,
	IBC_WANT_ERROR_COUNTERS = 1 << 2, /* only those of them in IBC_ERROR_COUNTERS */
	IBC_WANT_DRIVER_VALUES = 1 << 3,
	IBC_WANT_DEVICE_VALUES = 1 << 4, /* the device's own hw_counters */
	IBC_WANT_IPOIB = 1 << 5,	 /* alone, and with no device */
};

/* How MADs can reach a port's PMA. */
enum ibc_pma_path {
	IBC_PMA_NONE,	 /* there is none that can reset: RoCE, iWARP, EFA, Omni-Path */
	IBC_PMA_NO_UMAD, /* the tree maps no umad device to the port */
	IBC_PMA_UMAD,
};

struct ibc_host_status {
	struct ibc_port_status port;
	uint64_t node_guid; /* 0 if unknown, as on some virtual functions */
	enum ibc_node_type node_type;
	char description[IBC_NAME_SIZE]; /* printable */
	char driver[32];		 /* printable; empty if unknown */
	enum ibc_pma_path pma;
	int pkey_index;		  /* of the PKey option's partition; -1 if the port is no member */
	unsigned int umad_number; /* the N of its umadN, if it has one */
	/* Where SMPs go on a multi-plane adapter. An empty device means this port itself. */
	struct ibc_port_name smi;
	uint8_t planes; /* so many ports of that device, from smi.port on */
	/* The port whose errors a plane or virtual function repeats. Else its device is empty. */
	struct ibc_port_name physical;
};

struct ibc_driver_value {
	char name[IBC_DRIVER_NAME_SIZE]; /* letters, digits and "_-."; distinct within its set */
	uint64_t value;
	uint8_t wrap_bits; /* the width at which it wraps; 0 if it does not */
	bool is_gauge;
	bool of_device;
};

struct ibc_ipoib_sample {
	struct ibc_ipoib_link link; /* only its name, if the interface is there but can't be read */
	uint64_t instance;	    /* changes when the interface is made anew or the host boots */
	uint32_t present;	    /* bits of enum ibc_ipoib_counter */
	uint64_t value[IBC_IPOIB_COUNTER_COUNT];
};

struct ibc_host_request {
	/* Set by the caller, in a request that is otherwise zeroed. */
	char device[IBC_KEY_SIZE];
	uint8_t port;
	unsigned int want; /* enum ibc_host_want */
	bool urgent;	   /* for a reset: goes first, and ignores no file for its back-off */
	void *owner;	   /* the caller's; the host never looks at it */

	/* Results. A file that fails is only absent, and does not fail the request. */
	int error;	   /* -ENODEV: gone. -ETIMEDOUT: the driver hangs, or is too slow. */
	uint64_t instance; /* as in struct ibc_sample */
	struct ibc_host_status status;
	struct ibc_sample sample;
	struct ibc_driver_value *values;
	size_t value_count;
	struct ibc_ipoib_sample *interfaces; /* those of selected ports */
	size_t interface_count;
	char missing[IBC_MESSAGE_SIZE]; /* why a wanted value is absent; may be empty */

	struct ibc_host_request *next; /* the host's own */
};

/* Frees a request from calloc(), with its results. */
void ibc_host_request_free(struct ibc_host_request *request);

/* Used from one thread. Failures are negative errno values. */
struct ibc_host {
	/*
	 * Lists ports by device name, then number, without calling a driver. No devices is no
	 * error. The caller frees *@ports.
	 */
	int (*list)(struct ibc_host *host, struct ibc_host_port **ports, size_t *count);
	/* Owns @request, from calloc(), until collect() returns it, even if a driver hangs. */
	void (*submit)(struct ibc_host *host, struct ibc_host_request *request);
	/* A finished request or NULL. Never waits. Call it every 20 ms while any are out. */
	struct ibc_host_request *(*collect)(struct ibc_host *host);
};

struct ibc_sysfs_setup {
	const struct ibc_options *options;
	const struct ibc_clock *clock;
	struct ibc_log log;
	/* Called, from any thread, when collect() has something. */
	void (*wake)(void *context);
	void *wake_context;
};

/* The real host. NULL if out of memory. */
struct ibc_host *ibc_sysfs_create(const struct ibc_sysfs_setup *setup);
/*
 * Frees the requests that are still out. It does not wait for a thread that hangs in a driver;
 * such a thread touches nothing of the setup afterwards.
 */
void ibc_sysfs_destroy(struct ibc_host *host);

#endif
