// SPDX-License-Identifier: GPL-2.0-only
/* Completion queues, and queue pairs for datagrams. */
#include "fakeib.h"

LIST_HEAD(fake_qps);
static u32 next_qp_number = 0x100;

/* Frees the work in @list that belongs to @qp; all of it if that is NULL. */
static void discard(struct list_head *list, const struct ib_qp *qp)
{
	struct fake_work *work, *next;

	list_for_each_entry_safe(work, next, list, node) {
		if (qp && work->completion.qp != qp)
			continue;
		list_del(&work->node);
		kfree(work);
	}
}

static void interrupt(struct tasklet_struct *tasklet)
{
	struct fake_cq *cq = from_tasklet(cq, tasklet, interrupt);

	if (cq->ib.comp_handler)
		cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
}

void fake_complete(struct ib_cq *ib, struct fake_work *work)
{
	struct fake_cq *cq = to_fake(cq, ib);

	list_move_tail(&work->node, &cq->done);
	if (cq->armed)
		tasklet_schedule(&cq->interrupt);
	cq->armed = false;
}

static int create_cq(struct ib_cq *ib, const struct ib_cq_init_attr *attr, struct ib_udata *udata)
{
	struct fake_cq *cq = to_fake(cq, ib);

	ib->cqe = attr->cqe;
	INIT_LIST_HEAD(&cq->done);
	tasklet_setup(&cq->interrupt, interrupt);
	return 0;
}

static int destroy_cq(struct ib_cq *ib, struct ib_udata *udata)
{
	struct fake_cq *cq = to_fake(cq, ib);

	tasklet_kill(&cq->interrupt);
	discard(&cq->done, NULL);
	return 0;
}

static int poll_cq(struct ib_cq *ib, int room, struct ib_wc *completions)
{
	struct fake_work *work, *next;
	unsigned long flags;
	int count = 0;

	spin_lock_irqsave(&fake_lock, flags);
	list_for_each_entry_safe(work, next, &to_fake(cq, ib)->done, node) {
		if (count == room)
			break;
		completions[count++] = work->completion;
		list_del(&work->node);
		kfree(work);
	}
	spin_unlock_irqrestore(&fake_lock, flags);
	return count;
}

static int req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags notify)
{
	struct fake_cq *cq = to_fake(cq, ib);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&fake_lock, flags);
	cq->armed = true;
	missed = !list_empty(&cq->done);
	spin_unlock_irqrestore(&fake_lock, flags);
	return missed && (notify & IB_CQ_REPORT_MISSED_EVENTS);
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct fake_qp *qp = to_fake(qp, ib);
	enum ib_qp_type type = attr->qp_type;

	if (type != IB_QPT_SMI && type != IB_QPT_GSI && type != IB_QPT_UD)
		return -EOPNOTSUPP;
	INIT_LIST_HEAD(&qp->receives);
	qp->port = attr->port_num ?: 1;
	spin_lock_irq(&fake_lock);
	/* The values of the two special types are also their QP numbers. */
	ib->qp_num = type == IB_QPT_UD ? next_qp_number++ : type;
	list_add(&qp->node, &fake_qps);
	spin_unlock_irq(&fake_lock);
	return 0;
}

/* IPoIB waits 5 s for its buffers when an interface goes down, unless they come back so. */
static void flush_receives(struct fake_qp *qp)
{
	struct fake_work *work, *next;

	list_for_each_entry_safe(work, next, &qp->receives, node) {
		work->completion.status = IB_WC_WR_FLUSH_ERR;
		fake_complete(qp->ib.recv_cq, work);
	}
}

static int modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct fake_qp *qp = to_fake(qp, ib);

	spin_lock_irq(&fake_lock);
	if (mask & IB_QP_PORT)
		qp->port = attr->port_num;
	if (mask & IB_QP_PKEY_INDEX)
		qp->pkey_index = attr->pkey_index;
	if (mask & IB_QP_STATE)
		qp->state = attr->qp_state;
	if (qp->state == IB_QPS_ERR)
		flush_receives(qp);
	if (qp->state == IB_QPS_RESET)
		discard(&qp->receives, NULL);
	spin_unlock_irq(&fake_lock);
	return 0;
}

static int query_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	struct fake_qp *qp = to_fake(qp, ib);

	*attr = (struct ib_qp_attr){ .qp_state = qp->state, .port_num = qp->port };
	*init = (struct ib_qp_init_attr){ .qp_type = ib->qp_type };
	return 0;
}

static int destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	struct fake_qp *qp = to_fake(qp, ib);

	spin_lock_irq(&fake_lock);
	list_del(&qp->node);
	discard(&qp->receives, NULL);
	discard(&to_fake(cq, ib->recv_cq)->done, ib);
	discard(&to_fake(cq, ib->send_cq)->done, ib);
	spin_unlock_irq(&fake_lock);
	return 0;
}

static int attach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	to_fake(qp, qp)->multicast_groups++;
	return 0;
}

static int detach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	to_fake(qp, qp)->multicast_groups--;
	return 0;
}

const struct ib_device_ops fake_queue_ops = {
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.destroy_qp = destroy_qp,
	.attach_mcast = attach_mcast,
	.detach_mcast = detach_mcast,
	INIT_RDMA_OBJ_SIZE(ib_cq, fake_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, fake_qp, ib),
};
