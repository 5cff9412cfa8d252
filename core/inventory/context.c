#include "core/inventory/context.h"

#include <stdlib.h>

bool ibc_errand_start(struct ibc_context *context, struct ibc_errand *errand,
		      const struct ibc_host_port *port, unsigned int want, bool urgent)
{
	struct ibc_host_request *request = calloc(1, sizeof(*request));

	if (!request)
		return false;
	if (port) {
		ibc_text_copy(request->device, sizeof(request->device), port->device);
		request->port = port->port;
	}
	request->want = want;
	request->urgent = urgent;
	request->owner = errand;
	errand->request = request;
	context->host_requests++;
	context->host->submit(context->host, request);
	return true;
}

void ibc_errand_abandon(struct ibc_errand *errand)
{
	if (errand->request)
		errand->request->owner = NULL;
	errand->request = NULL;
}

void ibc_errands_collect(struct ibc_context *context)
{
	struct ibc_host_request *request;

	while (context->host_requests && (request = context->host->collect(context->host))) {
		struct ibc_errand *errand = request->owner;

		context->host_requests--;
		if (errand) {
			errand->request = NULL;
			errand->done(errand, request);
		}
		ibc_host_request_free(request);
	}
}
