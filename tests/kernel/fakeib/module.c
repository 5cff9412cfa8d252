// SPDX-License-Identifier: GPL-2.0-only
/* Registers the adapters fake0, fake1, ..., whose ports have the LIDs 1, 2, ... */
#include <linux/module.h>

#include "fakeib.h"

static uint devices = 2;
module_param(devices, uint, 0444);
MODULE_PARM_DESC(devices, "Number of adapters");

static uint ports = 1;
module_param(ports, uint, 0444);
MODULE_PARM_DESC(ports, "Number of ports on each adapter");

DEFINE_SPINLOCK(fake_lock);

static struct fake_device *registered[FAKE_MAX_DEVICES];
/* `ethtool -i` on an IPoIB interface crashes the kernel if the adapter has no parent. */
static struct device *parent;

static void describe(struct fake_device *device, unsigned int index)
{
	struct ib_device *ib = &device->ib;

	ib->dev.parent = parent;
	ib->node_type = RDMA_NODE_IB_CA;
	ib->node_guid = cpu_to_be64(FAKE_GUID_BASE + 0x100 * (index + 1));
	ib->phys_port_cnt = ports;
	ib->num_comp_vectors = 1;
	strscpy(ib->node_desc, "fakeib test adapter", sizeof(ib->node_desc));

	ib_set_device_ops(ib, &fake_device_ops);
	ib_set_device_ops(ib, &fake_mad_ops);
	ib_set_device_ops(ib, &fake_queue_ops);
	ib_set_device_ops(ib, &fake_verb_ops);
	ib_set_device_ops(ib, &fake_wire_ops);

	for (unsigned int i = 0; i < ports; i++)
		device->ports[i] = (struct fake_port){
			.device = ib,
			.number = i + 1,
			.lid = index * ports + i + 1,
			.state = IB_PORT_ACTIVE,
		};
}

static int add_device(unsigned int index)
{
	struct fake_device *device = ib_alloc_device(fake_device, ib);
	int error;

	if (!device)
		return -ENOMEM;
	describe(device, index);
	/* With no DMA device, the addresses in work requests are plain kernel pointers. */
	error = ib_register_device(&device->ib, "fake%d", NULL);
	if (error) {
		ib_dealloc_device(&device->ib);
		return error;
	}
	registered[index] = device;
	for (unsigned int i = 0; i < ports; i++)
		fake_control_add(&device->ports[i]);
	return 0;
}

static void fake_exit(void)
{
	fake_control_remove();
	for (unsigned int i = 0; i < devices && registered[i]; i++) {
		ib_unregister_device(&registered[i]->ib);
		ib_dealloc_device(&registered[i]->ib);
	}
	root_device_unregister(parent);
}

static int __init fake_init(void)
{
	int error = 0;

	if (devices > FAKE_MAX_DEVICES || ports < 1 || ports > FAKE_MAX_PORTS)
		return -EINVAL;
	parent = root_device_register(KBUILD_MODNAME);
	if (IS_ERR(parent))
		return PTR_ERR(parent);
	fake_control_create();
	for (unsigned int i = 0; i < devices && !error; i++)
		error = add_device(i);
	if (error)
		fake_exit();
	return error;
}

module_init(fake_init);
module_exit(fake_exit);
MODULE_DESCRIPTION("InfiniBand adapters in memory, for tests");
MODULE_LICENSE("GPL");
