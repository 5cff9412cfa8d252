#include "cli/probe.h"

#include <infiniband/umad_types.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "core/base/bytes.h"
#include "core/mad/engine.h"
#include "core/mad/perfmgt.h"

#define GENERAL_SERVICES_QP 1
#define TRIES 3
#define POLL_MILLISECONDS 1
#define RESPONSE_TIME_BITS 5

struct prober {
	const struct ibc_options *options;
	struct ibc_host *host;
	struct ibc_engine *engine;
	struct probe *probe;
	int channel;

	struct ibc_mad_request request;
	bool is_done;
	enum ibc_mad_result result;
	uint8_t reply[IBC_MAD_SIZE];
};

/* The host gives up by itself on a driver that hangs. */
static bool ask_host(struct prober *prober, unsigned int want)
{
	struct ibc_host_request *request = output_need(calloc(1, sizeof(*request)));
	struct probe *probe = prober->probe;

	ibc_text_copy(request->device, sizeof(request->device), probe->name.device);
	request->port = probe->name.port;
	request->want = want;
	prober->host->submit(prober->host, request);
	while (!(request = prober->host->collect(prober->host)))
		poll(NULL, 0, POLL_MILLISECONDS);

	int error = request->error;

	if (error)
		ibc_text_format(probe->trouble, sizeof(probe->trouble), "its driver fails: %s",
				ibc_strerror(error));
	else if (want == IBC_WANT_STATUS)
		probe->status = request->status;
	else
		probe->sysfs = request->sample;
	ibc_host_request_free(request);
	return !error;
}

static void read_file(const struct prober *prober, const char *name, char text[IBC_FILE_SIZE])
{
	char path[PATH_MAX];

	ibc_text_format(path, sizeof(path), "%s/class/infiniband/%s/%s",
			prober->options->sysfs_root, prober->probe->name.device, name);
	if (ibc_file_read(path, text))
		text[0] = '\0';
	ibc_text_printable(text, IBC_FILE_SIZE, text, strcspn(text, "\n"));
}

static void read_identity(const struct prober *prober)
{
	struct probe *probe = prober->probe;
	char name[64];

	read_file(prober, "hca_type", probe->model);
	read_file(prober, "fw_ver", probe->firmware);
	read_file(prober, "board_id", probe->board);
	ibc_text_format(name, sizeof(name), "ports/%u/pkeys/%d", probe->name.port,
			probe->status.pkey_index);
	read_file(prober, name, probe->pkey);
}

/* NULL if a query may be sent. A port that is not active may show a LID that is now another's. */
static const char *why_no_query(const struct prober *prober)
{
	const struct ibc_host_status *status = &prober->probe->status;

	if (status->pma == IBC_PMA_NONE)
		return "the port has none";
	if (prober->options->source == IBC_USE_SYSFS)
		return "the option Source is sysfs";
	if (!(status->port.known & IBC_HAS_STATE) || status->port.state != IBC_STATE_ACTIVE ||
	    !(status->port.known & IBC_HAS_LID) || !ibc_lid_is_unicast(status->port.lid))
		return "the port is not active";
	if (status->pma == IBC_PMA_NO_UMAD)
		return "the port has no umad device";
	return status->pkey_index < 0 ? "the port is no member of the partition" : NULL;
}

static void on_reply(struct ibc_mad_request *request, enum ibc_mad_result result,
		     const uint8_t *reply)
{
	struct prober *prober = IBC_CONTAINER_OF(request, struct prober, request);

	prober->is_done = true;
	prober->result = result;
	if (reply)
		memcpy(prober->reply, reply, sizeof(prober->reply));
}

/* Sends the Get in prober->request.mad, and waits for its reply. */
static bool query(struct prober *prober, const char *attribute)
{
	struct ibc_mad_request *request = &prober->request;
	struct probe *probe = prober->probe;
	char how[IBC_MESSAGE_SIZE];

	prober->is_done = false;
	ibc_engine_submit(prober->engine, request);
	while (!prober->is_done)
		ibc_engine_run(prober->engine, POLL_MILLISECONDS * IBC_MILLISECOND);
	if (prober->result == IBC_MAD_OK)
		return true;
	ibc_mad_describe(how, sizeof(how), request, prober->result);
	ibc_text_format(probe->trouble, sizeof(probe->trouble), "%s %s", attribute, how);
	return false;
}

static bool read_capabilities(struct prober *prober, unsigned int *capabilities)
{
	const struct ibc_options *options = prober->options;
	struct probe *probe = prober->probe;
	const struct ibc_host_status *status = &probe->status;
	const uint8_t *info = prober->reply + IBC_MAD_DATA;
	int level = options->service_level < 0 ? status->port.sm_sl : options->service_level;

	prober->request = (struct ibc_mad_request){
		.channel = prober->channel,
		.to = { GENERAL_SERVICES_QP, status->port.lid, (uint16_t)status->pkey_index,
			(uint8_t)level },
		.tries = TRIES,
		.timeout = options->mad_timeout,
		.done = on_reply,
	};
	ibc_perfmgt_get_capabilities(prober->request.mad);
	if (!query(prober, "ClassPortInfo"))
		return false;
	probe->has_capabilities = true;
	probe->capability_mask = ibc_get16(info + offsetof(struct umad_class_port_info, cap_mask));
	probe->capability_mask2 =
		ibc_get32(info + offsetof(struct umad_class_port_info, cap_mask2_resp_time)) >>
		RESPONSE_TIME_BITS;
	*capabilities = ibc_perfmgt_decode_capabilities(prober->reply);
	return true;
}

static void read_attributes(struct prober *prober, unsigned int capabilities,
			    struct ibc_sample *samples)
{
	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
		ibc_counter_set counters = ibc_counters_supported(attribute, capabilities);

		ibc_perfmgt_get_counters(prober->request.mad, attribute, prober->probe->name.port);
		if (counters && query(prober, ibc_attribute_name(attribute)))
			ibc_perfmgt_decode_counters(prober->reply, attribute, counters,
						    &samples[attribute]);
	}
}

static void probe_port(struct prober *prober)
{
	struct probe *probe = prober->probe;
	unsigned int capabilities = 0;

	if (!ask_host(prober, IBC_WANT_STATUS))
		return;
	read_identity(prober);

	const char *reason = why_no_query(prober);

	prober->channel =
		reason ? -1 : ibc_engine_open(prober->engine, probe->name.device, probe->name.port);
	if (reason)
		ibc_text_copy(probe->trouble, sizeof(probe->trouble), reason);
	else if (prober->channel < 0)
		ibc_text_format(probe->trouble, sizeof(probe->trouble),
				"can't open its umad device: %s", ibc_strerror(prober->channel));
	else if (read_capabilities(prober, &capabilities))
		read_attributes(prober, capabilities, probe->before);
	ask_host(prober, IBC_WANT_COUNTERS);
	if (probe->has_capabilities)
		read_attributes(prober, capabilities, probe->after);
	if (prober->channel >= 0)
		ibc_engine_close(prober->engine, prober->channel);
}

static void ignore_line(void *context, enum ibc_log_level level, const char *line)
{
}

static void ignore_wake(void *context)
{
}

struct probe *probe_ports(const struct ibc_options *options, size_t *count)
{
	const struct ibc_sysfs_setup setup = { options, &ibc_system_clock, .log.write = ignore_line,
					       .wake = ignore_wake };
	struct ibc_transport *transport = output_need(ibc_umad_create());
	struct prober prober = {
		.options = options,
		.host = output_need(ibc_sysfs_create(&setup)),
		.engine = output_need(ibc_engine_create(transport, &ibc_system_clock, 1, 1)),
	};
	struct ibc_host_port *ports = NULL;
	struct probe *probes = NULL;
	size_t listed = 0;

	*count = 0;
	if (prober.host->list(prober.host, &ports, &listed) == 0 && listed)
		probes = output_need(calloc(listed, sizeof(*probes)));
	for (size_t i = 0; probes && i < listed; i++) {
		if (!ports[i].selected)
			continue;
		prober.probe = &probes[(*count)++];
		prober.probe->name = ports[i];
		probe_port(&prober);
	}
	free(ports);
	ibc_engine_destroy(prober.engine);
	ibc_umad_destroy(transport);
	ibc_sysfs_destroy(prober.host);
	return probes;
}

/* Drivers differ in which form they show, so a value between the two reads of either agrees. */
ibc_counter_set probe_compare(const struct probe *probe, ibc_counter_set *differ)
{
	ibc_counter_set compared = 0, agree = 0;

	for (int attribute = 0; attribute < IBC_ATTRIBUTE_COUNT; attribute++) {
		const struct ibc_sample *before = &probe->before[attribute];
		const struct ibc_sample *after = &probe->after[attribute];

		ibc_for_each_counter(counter,
				     before->present & after->present & probe->sysfs.present) {
			uint64_t value = probe->sysfs.value[counter];

			compared |= IBC_BIT(counter);
			if (value >= before->value[counter] && value <= after->value[counter])
				agree |= IBC_BIT(counter);
		}
	}
	*differ = compared & ~agree;
	return compared;
}
