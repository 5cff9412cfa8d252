/* Shows the local nodes of a mock fabric as a kernel would. Add them in order of name. */
#ifndef TESTS_SUPPORT_MOCK_HOST_H
#define TESTS_SUPPORT_MOCK_HOST_H

#include "tests/unit/support/mock_fabric.h"

/* The counters that a kernel reads from PortCountersExtended if it can. */
#define MOCK_WIDE_FILES (IBC_TRAFFIC_COUNTERS & ~IBC_BIT(IBC_XMIT_WAIT))

struct mock_host {
	struct ibc_host host;
	struct mock_fabric *fabric;
	const struct ibc_options *options;
	ibc_usec delay;		    /* from submit() until the files are read */
	unsigned int counter_reads; /* requests for counters/ so far */
	/* May be NULL. Runs with each of them. */
	void (*reading)(const struct mock_host *mock, const struct mock_port *port);
	struct ibc_host_request *waiting;
	ibc_usec due;
};

void mock_host_init(struct mock_host *mock, struct mock_fabric *fabric,
		    const struct ibc_options *options);
/* Frees the requests that are still out. */
void mock_host_drain(struct mock_host *mock);

#endif
