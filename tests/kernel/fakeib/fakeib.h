/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * InfiniBand adapters that exist only in memory, so that the kernel's own sysfs, umad and IPoIB
 * code has something to run on. For a throw-away guest only.
 */
#ifndef FAKEIB_H
#define FAKEIB_H

#include <linux/interrupt.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#define FAKE_MAX_DEVICES 4
#define FAKE_MAX_PORTS 2
#define FAKE_SM_LID 100
#define FAKE_SUBNET_PREFIX 0xfe80000000000000ULL
#define FAKE_GUID_BASE 0x0200000000000000ULL
/* Where the attribute starts in ib_mad.data, in a PMA's MAD and in an SMP alike. */
#define FAKE_ATTRIBUTE_OFFSET 40

/* The counters that the module moves by itself. pma.c lists them all. */
enum fake_counter {
	FAKE_LINK_DOWNED = 2,
	FAKE_XMIT_DATA = 12,
	FAKE_RCV_DATA,
	FAKE_XMIT_PACKETS,
	FAKE_RCV_PACKETS,
	FAKE_UNICAST_XMIT = 18,
	FAKE_UNICAST_RCV,
	FAKE_MULTICAST_XMIT,
	FAKE_MULTICAST_RCV,
	FAKE_COUNTER_COUNT
};

enum fake_form {
	FAKE_NARROW, /* PortCounters */
	FAKE_WIDE,   /* PortCountersExtended */
	FAKE_FORM_COUNT
};

enum fake_fault {
	FAKE_HEALTHY,
	FAKE_PMA_FAILS,
	FAKE_PMA_SILENT,
	FAKE_PMA_BUSY,
	FAKE_DRIVER_HANGS,
	FAKE_PMA_HANGS
};

struct fake_count {
	u64 truth; /* never cleared */
	u64 form[FAKE_FORM_COUNT];
};

struct fake_port {
	struct ib_device *device;
	u32 number;
	u16 lid;
	enum ib_port_state state;
	enum fake_fault fault;
	struct fake_count counts[FAKE_COUNTER_COUNT];
	u64 out_of_buffer;
	u64 pma_gets;
	u64 pma_sets;
	atomic_t hung_calls;
};

struct fake_device {
	struct ib_device ib;
	struct fake_port ports[FAKE_MAX_PORTS];
};

struct fake_pd {
	struct ib_pd ib;
};

struct fake_ah {
	struct ib_ah ib;
	struct rdma_ah_attr attr;
};

struct fake_cq {
	struct ib_cq ib;
	struct list_head done; /* of struct fake_work */
	struct tasklet_struct interrupt;
	bool armed;
};

struct fake_qp {
	struct ib_qp ib;
	struct list_head node;	   /* in fake_qps */
	struct list_head receives; /* of struct fake_work */
	enum ib_qp_state state;
	u32 port;
	u16 pkey_index;
	int multicast_groups;
};

struct fake_work {
	struct list_head node;
	struct ib_wc completion;
	struct ib_sge buffer;
};

#define to_fake(kind, pointer) container_of(pointer, struct fake_##kind, ib)

static inline struct fake_port *fake_port(struct ib_device *device, u32 number)
{
	return &to_fake(device, device)->ports[number - 1];
}

static inline u64 fake_port_guid(const struct fake_port *port)
{
	return FAKE_GUID_BASE + port->lid;
}

/* Guards every queue and counter. Taken with interrupts off, since IPoIB sends from softirqs. */
extern spinlock_t fake_lock;

/* control.c */
void fake_control_create(void);
void fake_control_add(struct fake_port *port);
void fake_control_remove(void);
/* Sleeps, as a call to stuck firmware does, for as long as the port has @fault. */
void fake_hang_during(struct fake_port *port, enum fake_fault fault);

/* device.c */
extern const struct ib_device_ops fake_device_ops;

/* mad.c */
extern const struct ib_device_ops fake_mad_ops;
/* Writes a big-endian field that starts @offset bits into @data. Too large a value sticks. */
void fake_put(u8 *data, unsigned int offset, unsigned int bits, u64 value);

/* pma.c. Those that answer return a MAD status. */
const char *fake_counter_name(enum fake_counter counter);
/* Needs fake_lock. */
void fake_count_add(struct fake_count *count, u64 amount);
u16 fake_pma_answer(struct ib_device *device, const struct ib_mad *request, u8 *answer);

/* queues.c */
extern const struct ib_device_ops fake_queue_ops;
extern struct list_head fake_qps;
/* Hands @work over to @cq. Needs fake_lock. */
void fake_complete(struct ib_cq *cq, struct fake_work *work);

/* subnet.c */
u16 fake_sma_answer(const struct fake_port *port, const struct ib_mad *request, u8 *answer);
/* Turns a request to the subnet administrator into its answer. */
void fake_sa_answer(struct ib_mad *mad);

/* verbs.c */
extern const struct ib_device_ops fake_verb_ops;

/* wire.c */
extern const struct ib_device_ops fake_wire_ops;

#endif
