/* The standard counters of a port, from whichever folder its driver keeps them in. */
#include "core/host/device.h"

#define MOST_PASSES 3

/* Older and vendor stacks keep the 64-bit forms in counters_ext/. */
static const char *const ext_files[IBC_COUNTER_COUNT] = {
	[IBC_XMIT_OCTETS] = "port_xmit_data_64",
	[IBC_RCV_OCTETS] = "port_rcv_data_64",
	[IBC_XMIT_PACKETS] = "port_xmit_packets_64",
	[IBC_RCV_PACKETS] = "port_rcv_packets_64",
	[IBC_UNICAST_XMIT_PACKETS] = "port_unicast_xmit_packets",
	[IBC_UNICAST_RCV_PACKETS] = "port_unicast_rcv_packets",
	[IBC_MULTICAST_XMIT_PACKETS] = "port_multicast_xmit_packets",
	[IBC_MULTICAST_RCV_PACKETS] = "port_multicast_rcv_packets",
};

struct folders {
	struct ibc_listing counters;
	struct ibc_listing ext;
	bool ext_failed;
};

/* The first value of TrafficCounter whose files the port has, counted from 1. 0 if there is none.
 */
static uint8_t find_traffic_counter(struct ibc_port_read *port_read, enum ibc_counter counter)
{
	const struct ibc_traffic_counters *all = &port_read->read->tree->traffic_counters;

	for (size_t i = 0; i < all->count; i++) {
		const struct ibc_traffic_counter *traffic = &all->list[i];
		bool fits = traffic->counter == counter && !ibc_hw_list(port_read);

		for (size_t n = 0; fits && n < traffic->file_count; n++)
			fits = ibc_hw_set_find(&port_read->hw, traffic->files[n]) != NULL;
		if (fits)
			return (uint8_t)(i + 1);
	}
	return 0;
}

/*
 * Chooses by which files exist, not by which can be read. A failed read must not move a counter to
 * a place with another value, since the difference would be taken for counts.
 */
static enum ibc_origin choose_origin(struct ibc_port_read *port_read, const struct folders *folders,
				     enum ibc_counter counter)
{
	const struct ibc_driver *driver = port_read->port->driver;
	const char *hw_name = driver->from_hw[counter][0];
	const char *file = ibc_counters[counter].sysfs_file;
	bool may_be_in_hw =
		hw_name || port_read->read->tree->traffic_counters.counters & IBC_BIT(counter);

	if (may_be_in_hw && ibc_read_failed(ibc_hw_list(port_read)))
		return IBC_ORIGIN_UNDECIDED;
	port_read->port->traffic_counter[counter] = find_traffic_counter(port_read, counter);
	if (port_read->port->traffic_counter[counter])
		return IBC_ORIGIN_HW_COUNTERS;
	if (hw_name && ibc_hw_set_find(&port_read->hw, hw_name))
		return IBC_ORIGIN_HW_COUNTERS;
	if (ext_files[counter] && folders->ext_failed)
		return IBC_ORIGIN_UNDECIDED;
	if (ext_files[counter] && ibc_listing_has(&folders->ext, ext_files[counter]))
		return IBC_ORIGIN_COUNTERS_EXT;
	if (file && ibc_listing_has(&folders->counters, file))
		return IBC_ORIGIN_COUNTERS;
	return IBC_ORIGIN_UNDECIDED;
}

/* Returns false if the port has no counters/. */
static bool choose_origins(struct ibc_port_read *port_read)
{
	struct ibc_device_port *port = port_read->port;
	struct folders folders = { 0 };
	int error = ibc_read_listing(port_read->read, &folders.counters, "ports/%u/counters",
				     port->number);

	folders.ext_failed = ibc_read_failed(ibc_read_listing(
		port_read->read, &folders.ext, "ports/%u/counters_ext", port->number));
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
		if (port->origin[counter] == IBC_ORIGIN_UNDECIDED)
			port->origin[counter] = choose_origin(port_read, &folders, counter);
		if (port->origin[counter] == IBC_ORIGIN_HW_COUNTERS ||
		    port->origin[counter] == IBC_ORIGIN_COUNTERS_EXT ||
		    !ibc_counters[counter].wire[IBC_PORT_COUNTERS].bits)
			port->wide |= IBC_BIT(counter);
	}
	/*
	 * The kernel has unicast files only beside 64-bit traffic counters. Without them, traffic
	 * counts as 32 bits wide until a value is too large for that.
	 */
	if (ibc_listing_has(&folders.counters, ibc_counters[IBC_UNICAST_RCV_PACKETS].sysfs_file))
		port->wide |= IBC_MAIN_TRAFFIC;
	ibc_listing_free(&folders.counters);
	ibc_listing_free(&folders.ext);
	return error != -ENOENT;
}

/* The name of one of the hw counters whose sum is @counter, or NULL past the last. */
static const char *summand_name(const struct ibc_port_read *port_read, enum ibc_counter counter,
				size_t index)
{
	const struct ibc_device_port *port = port_read->port;

	if (!port->traffic_counter[counter])
		return index < IBC_MOST_SUMMANDS ? port->driver->from_hw[counter][index] : NULL;

	const struct ibc_traffic_counter *traffic =
		&port_read->read->tree->traffic_counters.list[port->traffic_counter[counter] - 1];

	return index < traffic->file_count ? traffic->files[index] : NULL;
}

static int sum_hw_counters(struct ibc_port_read *port_read, enum ibc_counter counter, uint64_t *sum)
{
	size_t count = 0;

	*sum = 0;
	for (const char *name; (name = summand_name(port_read, counter, count)); count++) {
		ibc_hw_read(port_read, name);

		const struct ibc_hw_counter *summand = ibc_hw_set_find(&port_read->hw, name);

		if (!summand || !summand->is_read)
			return -ENODATA;
		*sum += summand->value;
	}
	return count ? 0 : -ENODATA;
}

static int read_file(struct ibc_port_read *port_read, enum ibc_counter counter, uint64_t *value)
{
	bool is_ext = port_read->port->origin[counter] == IBC_ORIGIN_COUNTERS_EXT;

	return ibc_read_number(port_read->read, ibc_parse_decimal, value, "ports/%u/%s/%s",
			       port_read->port->number, is_ext ? "counters_ext" : "counters",
			       is_ext ? ext_files[counter] : ibc_counters[counter].sysfs_file);
}

static bool octets_come_from_hw(const struct ibc_device_port *port)
{
	return port->origin[IBC_XMIT_OCTETS] == IBC_ORIGIN_HW_COUNTERS ||
	       port->origin[IBC_RCV_OCTETS] == IBC_ORIGIN_HW_COUNTERS;
}

static int read_counter(struct ibc_port_read *port_read, enum ibc_counter counter, uint64_t *value)
{
	const struct ibc_device_port *port = port_read->port;

	if (port->origin[counter] == IBC_ORIGIN_UNDECIDED)
		return -ENODATA;
	if (port->origin[counter] == IBC_ORIGIN_HW_COUNTERS)
		return sum_hw_counters(port_read, counter, value);
	if (port->driver->always_zero & IBC_BIT(counter)) {
		ibc_sysfs_read_explain(port_read->read, "%s does not fill all of counters/",
				       port->driver->name);
		return -ENODATA;
	}
	/* A sample has one unit for octets, so both directions must come from the same place. */
	if ((IBC_OCTET_COUNTERS & IBC_BIT(counter)) && octets_come_from_hw(port))
		return -ENODATA;
	return read_file(port_read, counter, value);
}

static uint8_t octets_per_unit(const struct ibc_device_port *port)
{
	if (octets_come_from_hw(port))
		return 1;
	return port->driver->octets_per_unit ? port->driver->octets_per_unit
					     : IBC_PMA_OCTETS_PER_UNIT;
}

static void explain_no_folder(struct ibc_port_read *port_read)
{
	const struct ibc_device_port *port = port_read->port;
	struct ibc_folder folder;

	if (!ibc_read_folder(port_read->read, &folder, "ports/%u/hw_counters", port->number))
		ibc_sysfs_read_explain(port_read->read, "the driver has no counters/");
	else
		ibc_sysfs_read_explain(port_read->read,
				       "no counters/: the driver has none, or the kernel hides it "
				       "outside the device's network namespace");
}

/* Fills in the sample's values, and returns the counters whose files show less than last time. */
static ibc_counter_set read_pass(struct ibc_port_read *port_read, ibc_counter_set wanted)
{
	struct ibc_sample *sample = &port_read->read->result.sample;
	const struct ibc_device_port *port = port_read->port;
	ibc_counter_set fallen = 0;

	sample->present = 0;
	ibc_for_each_counter(counter, wanted) {
		uint64_t value = 0;
		int error = read_counter(port_read, counter, &value);

		sample->value[counter] = error ? 0 : value;
		if (error == -ENOENT)
			ibc_sysfs_read_explain(port_read->read,
					       "files in counters/ are gone or say N/A");
		if (error)
			continue;
		sample->present |= IBC_BIT(counter);
		if (value < port->last_value[counter] &&
		    port->origin[counter] != IBC_ORIGIN_HW_COUNTERS)
			fallen |= IBC_BIT(counter);
	}
	return fallen;
}

/*
 * The kernel shows a PMA's "busy" as 0, and a clear can come between two files. So a fall is
 * believed only when two whole passes in a row agree on which counters fell.
 */
static void read_until_steady(struct ibc_port_read *port_read, ibc_counter_set wanted)
{
	ibc_counter_set fallen = 0;

	for (int pass = 0; pass < MOST_PASSES; pass++) {
		ibc_counter_set before = fallen;

		fallen = read_pass(port_read, wanted);
		if (!fallen || fallen == before)
			return;
	}
	port_read->read->result.sample.present &= ~fallen;
	ibc_sysfs_read_explain(port_read->read,
			       "files in counters/ fall and rise from read to read");
}

void ibc_read_port_counters(struct ibc_port_read *port_read, ibc_counter_set wanted)
{
	struct ibc_sample *sample = &port_read->read->result.sample;
	struct ibc_device_port *port = port_read->port;

	if (!choose_origins(port_read))
		explain_no_folder(port_read);
	read_until_steady(port_read, wanted);
	ibc_for_each_counter(counter, sample->present) {
		bool is_traffic = IBC_BIT(counter) & IBC_MAIN_TRAFFIC;

		port->last_value[counter] = sample->value[counter];
		if (sample->value[counter] > ibc_counter_narrow_max(counter))
			port->wide |= is_traffic ? IBC_MAIN_TRAFFIC : IBC_BIT(counter);
	}
	sample->wide = port->wide & sample->present;
	sample->wraps = port->driver->wraps & sample->present & ~sample->wide;
	sample->octets_per_unit = octets_per_unit(port);
}
