// SPDX-License-Identifier: GPL-2.0-only
/* The files through which tests drive a port, in debugfs under fakeib/<LID>/. */
#include <linux/debugfs.h>
#include <linux/wait.h>

#include "fakeib.h"

static struct dentry *root;
static DECLARE_WAIT_QUEUE_HEAD(fault_changed);

void fake_hang_during(struct fake_port *port, enum fake_fault fault)
{
	if (READ_ONCE(port->fault) != fault)
		return;
	atomic_inc(&port->hung_calls);
	wait_event(fault_changed, READ_ONCE(port->fault) != fault);
	atomic_dec(&port->hung_calls);
}

static int set_fault(void *data, u64 fault)
{
	struct fake_port *port = data;

	if (fault > FAKE_PMA_HANGS)
		return -EINVAL;
	WRITE_ONCE(port->fault, fault);
	wake_up_all(&fault_changed);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(fault_file, NULL, set_fault, "%llu\n");

static int get_truth(void *data, u64 *truth)
{
	const struct fake_count *count = data;

	*truth = count->truth;
	return 0;
}

/* A write adds, so that it can't undo a reset that comes at the same moment. */
static int add_count(void *data, u64 amount)
{
	spin_lock_irq(&fake_lock);
	fake_count_add(data, amount);
	spin_unlock_irq(&fake_lock);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(counter_file, get_truth, add_count, "%llu\n");

static int set_link(void *data, u64 up)
{
	struct fake_port *port = data;
	struct ib_event event = {
		.device = port->device,
		.element.port_num = port->number,
		.event = up ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR,
	};

	if (!up && port->state == IB_PORT_ACTIVE)
		add_count(&port->counts[FAKE_LINK_DOWNED], 1);
	port->state = up ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	ib_dispatch_event(&event);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(link_file, NULL, set_link, "%llu\n");

void fake_control_create(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void fake_control_add(struct fake_port *port)
{
	struct dentry *folder;
	char name[8];

	snprintf(name, sizeof(name), "%u", port->lid);
	folder = debugfs_create_dir(name, root);
	for (int i = 0; i < FAKE_COUNTER_COUNT; i++)
		debugfs_create_file_unsafe(fake_counter_name(i), 0600, folder, &port->counts[i],
					   &counter_file);
	debugfs_create_file_unsafe("link", 0200, folder, port, &link_file);
	debugfs_create_file_unsafe("fault", 0200, folder, port, &fault_file);
	debugfs_create_u64("out_of_buffer", 0600, folder, &port->out_of_buffer);
	debugfs_create_u64("pma_gets", 0400, folder, &port->pma_gets);
	debugfs_create_u64("pma_sets", 0400, folder, &port->pma_sets);
	debugfs_create_atomic_t("hung_calls", 0400, folder, &port->hung_calls);
}

void fake_control_remove(void)
{
	debugfs_remove_recursive(root);
}
