// SPDX-License-Identifier: GPL-2.0-only
/* One wire joins all ports. A datagram has arrived, or is lost, by the time post_send() returns. */
#include "fakeib.h"

#define GSI_QP 1
#define HEADER_BYTES 32 /* LRH, BTH, DETH and ICRC */

struct datagram {
	u16 source_lid;
	u16 destination_lid;
	u32 source_qp;
	u32 destination_qp;
	u16 pkey_index; /* every port has the same table */
	union ib_gid group;
	size_t length;
	u8 payload[4096] __aligned(8);
};

struct direction {
	enum fake_counter data, packets, unicast, multicast;
};

static const struct direction out = { FAKE_XMIT_DATA, FAKE_XMIT_PACKETS, FAKE_UNICAST_XMIT,
				      FAKE_MULTICAST_XMIT };
static const struct direction in = { FAKE_RCV_DATA, FAKE_RCV_PACKETS, FAKE_UNICAST_RCV,
				     FAKE_MULTICAST_RCV };

static bool is_multicast(const struct datagram *datagram)
{
	return datagram->destination_lid >= be16_to_cpu(IB_MULTICAST_LID_BASE);
}

static struct fake_port *port_of(const struct fake_qp *qp)
{
	return fake_port(qp->ib.device, qp->port);
}

/* What a port sends to itself is left out, so that reading a counter does not move it. */
static void count(struct fake_port *port, const struct direction *direction,
		  const struct datagram *datagram)
{
	bool multicast = is_multicast(datagram);
	size_t bytes = HEADER_BYTES + (multicast ? sizeof(struct ib_grh) : 0) + datagram->length;

	if (datagram->source_lid == datagram->destination_lid)
		return;
	fake_count_add(&port->counts[direction->data], DIV_ROUND_UP(bytes, 4));
	fake_count_add(&port->counts[direction->packets], 1);
	fake_count_add(&port->counts[multicast ? direction->multicast : direction->unicast], 1);
}

static bool is_addressed(const struct fake_qp *qp, const struct datagram *datagram)
{
	const struct fake_port *port = port_of(qp);

	if (port->state != IB_PORT_ACTIVE || qp->pkey_index != datagram->pkey_index)
		return false;
	if (is_multicast(datagram))
		return qp->multicast_groups && port->lid != datagram->source_lid;
	return port->lid == datagram->destination_lid && qp->ib.qp_num == datagram->destination_qp;
}

static void receive(struct fake_qp *qp, const struct datagram *datagram)
{
	struct fake_work *work = list_first_entry_or_null(&qp->receives, struct fake_work, node);
	/* A receive buffer starts with room for a global route header, used or not. */
	size_t length = sizeof(struct ib_grh) + datagram->length;
	struct ib_grh *grh;

	if (!work || work->buffer.length < length) {
		port_of(qp)->out_of_buffer++;
		return;
	}
	grh = (void *)(uintptr_t)work->buffer.addr;
	memset(grh, 0, sizeof(*grh));
	if (is_multicast(datagram)) {
		grh->dgid = datagram->group;
		work->completion.wc_flags = IB_WC_GRH;
	}
	memcpy(grh + 1, datagram->payload, datagram->length);
	work->completion.byte_len = length;
	work->completion.slid = datagram->source_lid;
	work->completion.src_qp = datagram->source_qp;
	count(port_of(qp), &in, datagram);
	fake_complete(qp->ib.recv_cq, work);
}

static void transmit(struct fake_port *port, struct datagram *datagram)
{
	struct ib_mad *mad = (void *)datagram->payload;
	struct fake_qp *qp;

	if (port->state != IB_PORT_ACTIVE)
		return;
	count(port, &out, datagram);
	if (datagram->destination_lid == FAKE_SM_LID && datagram->destination_qp == GSI_QP &&
	    mad->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_ADM) {
		fake_sa_answer(mad);
		swap(datagram->source_lid, datagram->destination_lid);
	}
	list_for_each_entry(qp, &fake_qps, node)
		if (is_addressed(qp, datagram))
			receive(qp, datagram);
}

static void pack(struct datagram *datagram, const struct fake_qp *qp, const struct ib_send_wr *wr)
{
	const struct rdma_ah_attr *address = &to_fake(ah, ud_wr(wr)->ah)->attr;

	datagram->source_lid = port_of(qp)->lid;
	datagram->destination_lid = rdma_ah_get_dlid(address);
	datagram->source_qp = qp->ib.qp_num;
	datagram->destination_qp = ud_wr(wr)->remote_qpn;
	datagram->pkey_index = qp->pkey_index;
	datagram->group = address->grh.dgid;
	datagram->length = 0;
	for (int i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *piece = &wr->sg_list[i];
		size_t room = sizeof(datagram->payload) - datagram->length;
		size_t length = min_t(size_t, piece->length, room);

		memcpy(datagram->payload + datagram->length, (void *)(uintptr_t)piece->addr,
		       length);
		datagram->length += length;
	}
}

static struct fake_work *new_work(struct ib_qp *qp, u64 id, enum ib_wc_opcode opcode)
{
	struct fake_work *work = kzalloc(sizeof(*work), GFP_ATOMIC);

	if (!work)
		return NULL;
	INIT_LIST_HEAD(&work->node);
	work->completion.wr_id = id;
	work->completion.qp = qp;
	work->completion.opcode = opcode;
	work->completion.port_num = to_fake(qp, qp)->port;
	return work;
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	static struct datagram datagram; /* too large for the stack; under fake_lock */
	unsigned long flags;

	for (; wr; wr = wr->next) {
		struct fake_work *work = new_work(qp, wr->wr_id, IB_WC_SEND);

		if (!work) {
			*bad = wr;
			return -ENOMEM;
		}
		spin_lock_irqsave(&fake_lock, flags);
		pack(&datagram, to_fake(qp, qp), wr);
		fake_complete(qp->send_cq, work);
		transmit(port_of(to_fake(qp, qp)), &datagram);
		spin_unlock_irqrestore(&fake_lock, flags);
	}
	return 0;
}

static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	unsigned long flags;

	for (; wr; wr = wr->next) {
		struct fake_work *work = new_work(qp, wr->wr_id, IB_WC_RECV);

		if (!work) {
			*bad = wr;
			return -ENOMEM;
		}
		work->buffer = wr->sg_list[0];
		spin_lock_irqsave(&fake_lock, flags);
		list_add_tail(&work->node, &to_fake(qp, qp)->receives);
		spin_unlock_irqrestore(&fake_lock, flags);
	}
	return 0;
}

const struct ib_device_ops fake_wire_ops = {
	.post_send = post_send,
	.post_recv = post_recv,
};
