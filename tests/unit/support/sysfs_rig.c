#include "tests/unit/support/sysfs_rig.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

struct sysfs_rig sysfs;

#define full_path(relative) join((char[PATH_MAX]){ 0 }, relative)
#define FORMAT_PATH(relative, format)                                                              \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		vsnprintf(relative, sizeof(relative), format, arguments);                          \
		va_end(arguments);                                                                 \
	} while (0)

static char *join(char path[PATH_MAX], const char *relative)
{
	ibc_text_format(path, PATH_MAX, "%s/class/%s", sysfs.root, relative);
	return path;
}

/* Not ck_assert(), which writes to a pipe each time that it passes. */
static void must(bool is_done, const char *path)
{
	if (!is_done)
		ck_abort_msg("%s: %s", path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static void remove_tree(const char *path)
{
	must(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT, path);
}

static char *make_room(char *path)
{
	for (char *slash = path + strlen(sysfs.root); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		must(mkdir(path, 0755) == 0 || errno == EEXIST, path);
		*slash = '/';
	}
	remove_tree(path);
	return path;
}

static void set_up(void)
{
	const char *temporary = getenv("TMPDIR");

	sysfs = (struct sysfs_rig){ .watcher = -1 };
	ibc_text_format(sysfs.root, sizeof(sysfs.root), "%s/ibcounters-sysfs-XXXXXX",
			temporary ? temporary : "/tmp");
	must(mkdtemp(sysfs.root), sysfs.root);
	fake_clock_init(&sysfs.clock);
	ck_assert_int_eq(ibc_options_init(&sysfs.options, IBC_SUBAGENT), 0);
	sysfs_set_option("SysfsRoot", sysfs.root);
	sysfs.options.interval = SYSFS_INTERVAL;
}

static void tear_down(void)
{
	sysfs_destroy_host();
	ibc_host_request_free(sysfs.answer);
	ibc_options_free(&sysfs.options);
	if (sysfs.watcher >= 0)
		close(sysfs.watcher);
	remove_tree(sysfs.root);
}

TCase *sysfs_add_case(Suite *suite, const char *name)
{
	TCase *tcase = suite_add_case(suite, name);

	tcase_add_checked_fixture(tcase, set_up, tear_down);
	return tcase;
}

void sysfs_set_option(const char *key, const char *value)
{
	char error[IBC_OPTION_ERROR_SIZE] = "";

	ck_assert_msg(ibc_options_set(&sysfs.options, key, value, error) == 0, "%s", error);
}

static void write_log(void *context, enum ibc_log_level level, const char *line)
{
	ibc_text_append(sysfs.log, sizeof(sysfs.log), "%s\n", line);
	sysfs.log_lines++;
}

static void wake(void *context)
{
	sysfs.wakes++;
}

struct ibc_host *sysfs_host(void)
{
	char error[IBC_OPTION_ERROR_SIZE] = "";
	struct ibc_sysfs_setup setup = {
		.options = &sysfs.options,
		.clock = sysfs.uses_real_clock ? &ibc_system_clock : &sysfs.clock.clock,
		.log.write = write_log,
		.wake = wake,
	};

	if (sysfs.host)
		return sysfs.host;
	ck_assert_msg(ibc_options_finish(&sysfs.options, error) == 0, "%s", error);
	sysfs.host = ibc_sysfs_create(&setup);
	ck_assert_ptr_nonnull(sysfs.host);
	return sysfs.host;
}

void sysfs_destroy_host(void)
{
	ibc_sysfs_destroy(sysfs.host);
	sysfs.host = NULL;
}

void sysfs_put(const char *line, const char *format, ...)
{
	char relative[PATH_MAX];

	FORMAT_PATH(relative, format);

	FILE *file = fopen(make_room(full_path(relative)), "we");

	must(file && fprintf(file, "%s\n", line) > 0 && fclose(file) == 0, relative);
}

void sysfs_put_link(const char *target, const char *format, ...)
{
	char relative[PATH_MAX];

	FORMAT_PATH(relative, format);
	must(symlink(target, make_room(full_path(relative))) == 0, relative);
}

void sysfs_put_refusal(const char *path)
{
	sysfs_put_link("/proc/self/ns/uts", "%s", path);
}

void sysfs_put_fifo(const char *path)
{
	must(mkfifo(make_room(full_path(path)), 0600) == 0, path);
}

int sysfs_hold_fifo(const char *path)
{
	int fd = open(full_path(path), O_WRONLY | O_CLOEXEC);

	must(fd >= 0, path);
	return fd;
}

void sysfs_put_files(const char *files, const char *format, ...)
{
	char folder[PATH_MAX];
	char copy[2048];

	FORMAT_PATH(folder, format);
	ibc_text_copy(copy, sizeof(copy), files);
	for (char *rest = copy, *line; (line = strsep(&rest, "|"));) {
		const char *name = strsep(&line, "=");

		sysfs_put(line, "%s/%s", folder, name);
	}
}

void sysfs_remove(const char *path)
{
	remove_tree(full_path(path));
}

void sysfs_rename(const char *from, const char *to)
{
	must(rename(full_path(from), make_room(full_path(to))) == 0, from);
}

void sysfs_add_port(const char *device, unsigned int port, const char *parent)
{
	char text[IBC_MESSAGE_SIZE];

	sysfs_put_files("node_type=1: CA|node_guid=0002:c903:00a1:0000|node_desc=host HCA-1",
			"infiniband/%s", device);
	sysfs_put_files("state=4: ACTIVE|phys_state=5: LinkUp|rate=100 Gb/sec (4X EDR)|lid=0x1a|"
			"link_layer=InfiniBand|lid_mask_count=2|sm_lid=0x3|sm_sl=1|"
			"cap_mask=0xa651e848|pkeys/0=0xffff",
			"infiniband/%s/ports/%u", device, port);
	ibc_text_format(text, sizeof(text), "fe80:0000:0000:0000:0002:c903:00a1:%04x", port);
	sysfs_put(text, "infiniband/%s/ports/%u/gids/0", device, port);
	if (!parent)
		return;
	ibc_text_format(text, sizeof(text), "../../../bus/pci/drivers/%s", parent);
	sysfs_put_link(text, "infiniband/%s/device/driver", device);
}

void sysfs_add_counters(const char *device, unsigned int port, unsigned int files)
{
	sysfs_put_files(
		"symbol_error=1|link_error_recovery=2|link_downed=3|port_rcv_errors=4|"
		"port_rcv_remote_physical_errors=5|port_rcv_switch_relay_errors=6|"
		"port_xmit_discards=7|port_xmit_constraint_errors=8|"
		"port_rcv_constraint_errors=9|local_link_integrity_errors=10|"
		"excessive_buffer_overrun_errors=11|VL15_dropped=12|port_xmit_data=13|"
		"port_rcv_data=14|port_xmit_packets=15|port_rcv_packets=16|port_xmit_wait=17",
		"infiniband/%s/ports/%u/counters", device, port);
	if (files == 21)
		sysfs_put_files("unicast_xmit_packets=19|unicast_rcv_packets=20|"
				"multicast_xmit_packets=21|multicast_rcv_packets=22",
				"infiniband/%s/ports/%u/counters", device, port);
}

void sysfs_add_umad(unsigned int number, const char *device, unsigned int port)
{
	char files[IBC_MESSAGE_SIZE];

	ibc_text_format(files, sizeof(files), "ibdev=%s|port=%u", device, port);
	sysfs_put_files(files, "infiniband_mad/umad%u", number);
}

void sysfs_submit(const char *device, unsigned int port, unsigned int want, bool urgent)
{
	struct ibc_host_request *request = calloc(1, sizeof(*request));

	ck_assert_ptr_nonnull(request);
	ibc_text_copy(request->device, sizeof(request->device), device);
	request->port = port;
	request->want = want;
	request->urgent = urgent;
	sysfs_host()->submit(sysfs_host(), request);
}

const struct ibc_host_request *sysfs_collect(void)
{
	ibc_host_request_free(sysfs.answer);
	while (!(sysfs.answer = sysfs.host->collect(sysfs.host)))
		usleep(200);
	return sysfs.answer;
}

const struct ibc_host_request *sysfs_ask(const char *device, unsigned int port, unsigned int want)
{
	sysfs_submit(device, port, want, false);
	return sysfs_collect();
}

const struct ibc_host_request *sysfs_sweep(const char *device, unsigned int port, unsigned int want)
{
	sysfs.clock.now += SYSFS_INTERVAL;
	sysfs_list();
	return sysfs_ask(device, port, want);
}

const char *sysfs_list(void)
{
	static char text[8192];
	struct ibc_host_port *ports;
	size_t count;

	ck_assert_int_eq(sysfs_host()->list(sysfs_host(), &ports, &count), 0);
	text[0] = '\0';
	for (size_t i = 0; i < count; i++)
		ibc_text_append(text, sizeof(text), ports[i].selected ? "%s:%u " : "(%s:%u) ",
				ports[i].device, ports[i].port);
	free(ports);
	return text;
}

const struct ibc_driver_value *sysfs_value(const char *name, bool of_device)
{
	for (size_t i = 0; i < sysfs.answer->value_count; i++) {
		const struct ibc_driver_value *value = &sysfs.answer->values[i];

		if (strcmp(value->name, name) == 0 && value->of_device == of_device)
			return value;
	}
	ck_abort_msg("no value named %s", name);
	return NULL;
}

void sysfs_watch(const char *folder)
{
	if (sysfs.watcher < 0)
		sysfs.watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	/* With the closes between them, the kernel can't merge two opens of one file. */
	must(inotify_add_watch(sysfs.watcher, full_path(folder), IN_OPEN | IN_CLOSE_NOWRITE) >= 0,
	     folder);
}

const char *sysfs_opened(void)
{
	static char names[8192];
	alignas(struct inotify_event) char events[65536];
	ssize_t length = read(sysfs.watcher, events, sizeof(events));

	names[0] = '\0';
	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)(events + at);

		if (event->mask == IN_OPEN)
			ibc_text_append(names, sizeof(names), "%s ", event->name);
		at += sizeof(*event) + event->len;
	}
	return names;
}
