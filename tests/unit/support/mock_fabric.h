/*
 * Made-up hardware: nodes, links and counters. It shares no layout or code with the product,
 * so that it is a witness. Tests set its fields directly. mock_transport.h carries datagrams to
 * it, and mock_host.h shows it as a kernel would.
 */
#ifndef TESTS_SUPPORT_MOCK_FABRIC_H
#define TESTS_SUPPORT_MOCK_FABRIC_H

#include <pthread.h>

#include "core/host/host.h"
#include "tests/unit/support/counter_sets.h"
#include "tests/unit/support/fake_clock.h"
#include "tests/unit/support/mock_details.h"

/* Which register of a counter: that of PortCounters, or that of PortCountersExtended. */
enum mock_form {
	MOCK_NARROW,
	MOCK_WIDE,
	MOCK_FORMS
};

struct mock_profile {
	uint16_t cap;
	uint32_t cap2;
	ibc_counter_set linked; /* clearing one form clears the other */
	ibc_counter_set deaf;	/* Sets leave these alone */
};

extern const struct mock_profile mock_modern;	   /* 0x5300 and wide errors: a current switch */
extern const struct mock_profile mock_everything;  /* the same, and QP1Dropped */
extern const struct mock_profile mock_connectx;	   /* 0x5a00: wide traffic, narrow errors */
extern const struct mock_profile mock_qib;	   /* linked traffic; ignores some select bits */
extern const struct mock_profile mock_no_cast;	   /* 0x0400: four wide counters */
extern const struct mock_profile mock_narrow_only; /* no PortCountersExtended */

struct mock_port {
	struct mock_node *node;
	struct mock_port *peer;
	uint8_t number;

	/* As PortInfo encodes them. On a switch, only port 0 has the first four. */
	uint64_t guid;
	uint16_t lid;
	uint32_t cap_mask;
	uint16_t cap_mask2;
	uint8_t state, phys_state, lmc, sm_sl;
	uint8_t width, speed, ext_speed, ext_speed2;
	uint8_t widths_enabled, widths_supported, ext_speeds_enabled; /* 0 unless a test says */

	/* Data is in words of four octets, as on the wire. */
	uint64_t truth[IBC_COUNTER_COUNT]; /* all that was ever counted */
	uint64_t reg[MOCK_FORMS][IBC_COUNTER_COUNT];
	uint64_t vport[IBC_COUNTER_COUNT]; /* a third form, which no Set clears */
	ibc_counter_set wraps;		   /* narrow registers that wrap where others stick */
	struct mock_port_details details;
};

#define MOCK_SYSFS_ROWS 4

/* What the kernel shows of a local node. */
struct mock_sysfs {
	enum ibc_pma_path pma;
	enum ibc_link_layer link_layer;
	uint64_t instance;
	int pkey_index;
	unsigned int umad_number;
	bool vport_traffic;	    /* traffic files show the third form, as on mlx5 */
	bool multi_plane;	    /* SMPs go through a device of their own, here the same one */
	struct mock_node *smi;	    /* or this one, whose ports are the planes of port 1 */
	struct mock_port *physical; /* error files show that port's; a plane has its GUID too */
	bool lacks_qp0;		    /* SMPs are refused, as by the parent of planes */
	bool hangs;		    /* requests end with -ETIMEDOUT */
	bool blank;		    /* every file shows 0, as when the device refuses the query */
	ibc_counter_set unreadable; /* files that fail */
	struct ibc_driver_value values[MOCK_SYSFS_ROWS]; /* of port 1; those with a name count */
	struct ibc_ipoib_sample ipoib[MOCK_SYSFS_ROWS];	 /* those with an ifindex count */
};

struct mock_node {
	struct mock_fabric *fabric;
	uint64_t guid;
	enum ibc_node_type type;
	char description[64]; /* need not end with a NUL */
	bool enhanced_port0;
	uint64_t mkey; /* if not 0, SMPs without it are dropped */
	struct mock_profile profile;
	struct mock_node_details details;
	uint32_t redirect_qp; /* if not 0, the PMA redirects what comes to any other QP */
	bool silent;	      /* answers nothing, yet forwards */

	char device[IBC_KEY_SIZE]; /* not empty: it is in this host, under that name */
	struct mock_sysfs sysfs;

	unsigned int in_flight, peak_in_flight;
	uint64_t visited; /* the last search that came by */
	unsigned int port_count;
	struct mock_port port[]; /* by number; only a switch has a port 0 */
};

struct mock_fabric {
	struct fake_clock *fake; /* NULL: real time */
	pthread_mutex_t lock;	 /* recursive; hold it to touch fields beside another thread */
	struct mock_node **nodes;
	size_t node_count;
	uint16_t last_lid;
	uint64_t searches;
	/* May be NULL. Runs just before a register is zeroed. */
	void (*clearing)(const struct mock_port *port, enum mock_form form,
			 enum ibc_counter counter);
};

#define MOCK_SM_LID 1

/* Aborts if out of memory, as does every mock. */
void *mock_alloc(size_t size);
/* Makes room for one more in an @array of @count. */
void *mock_grow(void *array, size_t count, size_t size);

struct mock_fabric *mock_fabric_create(struct fake_clock *fake);
void mock_fabric_destroy(struct mock_fabric *fabric);
const struct ibc_clock *mock_clock(const struct mock_fabric *fabric);

/* The node has mock_modern's profile and fresh LIDs. Its ports are 4x EDR, and down. */
struct mock_node *mock_add_node(struct mock_fabric *fabric, enum ibc_node_type type, uint64_t guid,
				unsigned int ports);
/* An adapter in this host. Its ports are active, linked or not. */
struct mock_node *mock_add_local(struct mock_fabric *fabric, const char *device, uint64_t guid,
				 unsigned int ports);
struct mock_node *mock_find_device(const struct mock_fabric *fabric, const char *device);
void mock_link(struct mock_port *a, struct mock_port *b);
/* Takes both ends down, and counts a LinkDowned at each. */
void mock_unlink(struct mock_port *port);

/* The port whose LID and GUID stand for @port. */
struct mock_port *mock_end_port(struct mock_port *port);
/* The end port that has @lid and that active links lead to from @from, or NULL. */
struct mock_port *mock_find_lid(struct mock_port *from, uint16_t lid);

uint64_t mock_narrow_max(enum ibc_counter counter);
/* The counters that @node has in @form. */
ibc_counter_set mock_held(const struct mock_node *node, enum mock_form form);
void mock_count(struct mock_port *port, enum ibc_counter counter, uint64_t amount);
/* What a Set does, from whoever it comes. */
void mock_clear(struct mock_port *port, enum mock_form form, ibc_counter_set counters);

/*
 * The agents. Each turns the request in @mad, which came in at @port, into its reply.
 * mock_sma_answer() is false if the request is dropped.
 */
void mock_pma_answer(struct mock_port *port, uint32_t qp, uint8_t *mad, bool obey_sets);
bool mock_sma_answer(struct mock_port *port, uint8_t *mad);
/* CounterSelect of a PMA datagram, with CounterSelect2 above it. */
uint64_t mock_pma_select(const uint8_t *mad);

/* Big-endian fields of @size bytes. */
uint64_t mock_get(const uint8_t *at, size_t size);
void mock_put(uint8_t *at, size_t size, uint64_t value);

/* Places in a datagram. */
enum {
	MOCK_AT_CLASS = 1,
	MOCK_AT_METHOD = 3,
	MOCK_AT_STATUS = 4,
	MOCK_AT_HOPS = 7,
	MOCK_AT_TRANSACTION = 8,
	MOCK_AT_ATTRIBUTE = 16,
	MOCK_AT_MODIFIER = 20,
	MOCK_AT_MKEY = 24,
	MOCK_AT_DATA = 64,
	MOCK_AT_PORT_SELECT = 65,
	MOCK_AT_PATH = 128,
};

enum mock_class {
	MOCK_SMP = 0x01,
	MOCK_PMA = 0x04,
	MOCK_DIRECTED = 0x81
};

enum mock_method {
	MOCK_GET = 0x01,
	MOCK_SET = 0x02,
	MOCK_RESPONSE = 0x81
};

enum mock_attribute {
	MOCK_CLASS_PORT_INFO = 0x01,
	MOCK_PORT_COUNTERS = 0x12,
	MOCK_PORT_COUNTERS_EXT = 0x1d,
	MOCK_NODE_DESCRIPTION = 0x10,
	MOCK_NODE_INFO = 0x11,
	MOCK_SWITCH_INFO = 0x12,
	MOCK_PORT_INFO = 0x15,
};

enum mock_status {
	MOCK_BUSY = 0x01,
	MOCK_REDIRECT = 0x02,
	MOCK_UNSUPPORTED = 0x0c,
	MOCK_INVALID_FIELD = 0x1c
};

#endif
