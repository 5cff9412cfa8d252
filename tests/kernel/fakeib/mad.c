// SPDX-License-Identifier: GPL-2.0-only
/* Hands each request to its agent. Reads of counters/ in sysfs come this way, as umad's do. */
#include <rdma/ib_smi.h>

#include "fakeib.h"

#define PASS_ON IB_MAD_RESULT_SUCCESS

void fake_put(u8 *data, unsigned int offset, unsigned int bits, u64 value)
{
	value = min(value, GENMASK_ULL(bits - 1, 0));
	for (; bits--; offset++) {
		u8 mask = 0x80 >> offset % 8;

		if (value & BIT_ULL(bits))
			data[offset / 8] |= mask;
		else
			data[offset / 8] &= ~mask;
	}
}

/* Returns the answer's attribute, zeroed. */
static u8 *begin_answer(const struct ib_mad *request, struct ib_mad *answer, size_t size)
{
	*answer = *request;
	answer->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	return memset(answer->data + FAKE_ATTRIBUTE_OFFSET, 0, size);
}

static int serve_pma(struct fake_port *port, const struct ib_mad *request, struct ib_mad *answer)
{
	enum fake_fault fault = READ_ONCE(port->fault);
	u16 status = IB_MGMT_MAD_STATUS_BUSY;
	unsigned long flags;
	u8 *attribute;

	spin_lock_irqsave(&fake_lock, flags);
	if (request->mad_hdr.method == IB_MGMT_METHOD_SET)
		port->pma_sets++;
	else
		port->pma_gets++;
	spin_unlock_irqrestore(&fake_lock, flags);

	if (fault == FAKE_PMA_FAILS)
		return IB_MAD_RESULT_FAILURE;
	if (fault == FAKE_PMA_SILENT)
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;
	fake_hang_during(port, FAKE_DRIVER_HANGS);
	fake_hang_during(port, FAKE_PMA_HANGS);
	attribute = begin_answer(request, answer, IB_MGMT_DEVICE_DATA);
	if (fault != FAKE_PMA_BUSY)
		status = fake_pma_answer(port->device, request, attribute);
	answer->mad_hdr.status = cpu_to_be16(status);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static int serve_sma(struct fake_port *port, const struct ib_mad *request, struct ib_mad *answer)
{
	u8 *attribute = begin_answer(request, answer, IB_SMP_DATA_SIZE);

	answer->mad_hdr.status = cpu_to_be16(fake_sma_answer(port, request, attribute));
	if (request->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		answer->mad_hdr.status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static int process_mad(struct ib_device *device, int flags, u32 number, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *request,
		       struct ib_mad *answer, size_t *answer_size, u16 *answer_pkey_index)
{
	/* The kernel asks for ClassPortInfo on port 0 while it sets up sysfs. */
	struct fake_port *port = fake_port(device, number ?: 1);
	u8 method = request->mad_hdr.method;

	/* Answers on their way to a client come through here too. */
	if (method != IB_MGMT_METHOD_GET && method != IB_MGMT_METHOD_SET)
		return PASS_ON;

	switch (request->mad_hdr.mgmt_class) {
	case IB_MGMT_CLASS_PERF_MGMT:
		return serve_pma(port, request, answer);
	case IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE:
	case IB_MGMT_CLASS_SUBN_LID_ROUTED:
		return serve_sma(port, request, answer);
	default:
		return PASS_ON;
	}
}

const struct ib_device_ops fake_mad_ops = {
	.process_mad = process_mad,
};
