/*
 * The limit for any reader: both counter attributes of each port through libibumad, with nothing
 * decoded. Usage: bare_loop FILE, which has "LID PORT" lines. Prints the seconds that it took.
 */
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/util.h"
#include "core/mad/engine.h"
#include "core/mad/wire.h"

#define WINDOW 64
#define TIMEOUT_MS 5000
#define MOST_PORTS 100000

static const uint16_t attributes[] = { 0x0012, 0x001d };

static struct {
	uint16_t lid;
	uint8_t number;
} ports[MOST_PORTS];

static size_t read_ports(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[32], *rest;
	size_t count = 0;

	if (!file)
		return 0;
	for (; count < MOST_PORTS && fgets(line, sizeof(line), file); count++) {
		ports[count].lid = strtoul(line, &rest, 10);
		ports[count].number = strtoul(rest, NULL, 10);
	}
	fclose(file);
	return count;
}

static bool ask(int port, int agent, void *umad, size_t request)
{
	size_t index = request / IBC_ARRAY_SIZE(attributes);
	uint8_t *mad = umad_get_mad(umad);

	ibc_mad_begin(mad, UMAD_CLASS_PERF_MGMT, UMAD_METHOD_GET,
		      attributes[request % IBC_ARRAY_SIZE(attributes)]);
	ibc_put64(mad + IBC_HEADER(tid), request + 1);
	mad[IBC_MAD_DATA + 1] = ports[index].number;
	umad_set_addr(umad, ports[index].lid, 1, 0, (int)UMAD_QKEY);
	return umad_send(port, agent, umad, IBC_MAD_SIZE, TIMEOUT_MS, 0) == 0;
}

static bool take_reply(int port, void *umad)
{
	int length = IBC_MAD_SIZE;

	return umad_recv(port, umad, &length, TIMEOUT_MS) >= 0 && umad_status(umad) == 0;
}

int main(int argc, char **argv)
{
	static uint64_t umad[(sizeof(struct ib_user_mad) + IBC_MAD_SIZE) / sizeof(uint64_t)];
	size_t requests = argc == 2 ? read_ports(argv[1]) * IBC_ARRAY_SIZE(attributes) : 0;
	size_t sent = 0;
	int port = umad_open_port(NULL, 0);
	int agent = port < 0 ? port : umad_register(port, UMAD_CLASS_PERF_MGMT, 1, 0, NULL);
	ibc_usec began = ibc_now(&ibc_system_clock);
	bool working = requests && agent >= 0;

	for (size_t answered = 0; working && answered < requests; answered++) {
		while (working && sent < requests && sent - answered < WINDOW)
			working = ask(port, agent, umad, sent++);
		working = working && take_reply(port, umad);
	}
	if (!working) {
		fprintf(stderr, "bare_loop: failed after %zu of %zu requests\n", sent, requests);
		return EXIT_FAILURE;
	}
	printf("%f\n", (double)(ibc_now(&ibc_system_clock) - began) / IBC_SECOND);
	umad_unregister(port, agent);
	umad_close_port(port);
	return EXIT_SUCCESS;
}
