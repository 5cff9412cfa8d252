#include "core/reset/campaign.h"

#include <errno.h>
#include <stdlib.h>

/* Nobody waits for the answer, so a port gets every retry. */
#define TIME_FOR_A_PORT (10 * IBC_SECOND)
#define MOST_LANES 32

static void take_result(struct ibc_operation *operation);

static bool start_next_port(struct ibc_campaign_lane *lane)
{
	struct ibc_campaign *campaign = lane->campaign;
	const struct ibc_context *context = campaign->list->context;

	if (lane->next == lane->end) {
		if (campaign->next == campaign->count)
			return false;
		*lane = (struct ibc_campaign_lane){ .campaign = campaign, .next = campaign->next };
		while (campaign->next < campaign->count &&
		       campaign->ports[campaign->next]->node == campaign->ports[lane->next]->node)
			lane->end = ++campaign->next;
	}
	lane->operation = (struct ibc_operation){
		.port = campaign->ports[lane->next++],
		.deadline = ibc_now(context->clock) + TIME_FOR_A_PORT +
			    2 * IBC_ATTRIBUTE_COUNT * context->options->reset_gap,
		.done = take_result,
		.owner = lane,
	};
	campaign->rules->prepare(lane);
	ibc_operation_start(campaign->list, &lane->operation);
	return true;
}

static void take_result(struct ibc_operation *operation)
{
	struct ibc_campaign_lane *lane = operation->owner;

	lane->campaign->rules->take(lane);
	if (!start_next_port(lane))
		lane->campaign->busy_lanes--;
}

static void find_ports(struct ibc_campaign *campaign)
{
	campaign->count = 0;
	ibc_for_each_port(port, &campaign->list->context->inventory) {
		if (!port->visible || !campaign->rules->wants(campaign, port))
			continue;
		if (campaign->ports)
			campaign->ports[campaign->count] = port;
		campaign->count++;
	}
}

long ibc_campaign_start(struct ibc_campaign *campaign)
{
	size_t half_window = (campaign->list->context->options->max_in_flight + 1) / 2;

	find_ports(campaign);
	if (!campaign->count)
		return 0;

	size_t lanes = IBC_MIN(IBC_MIN(half_window, MOST_LANES), campaign->count);

	campaign->ports = calloc(campaign->count, sizeof(struct ibc_port *));
	campaign->lanes = calloc(lanes, sizeof(*campaign->lanes));
	if (!campaign->ports || !campaign->lanes) {
		ibc_campaign_free(campaign);
		return -ENOMEM;
	}
	find_ports(campaign);
	for (size_t i = 0; i < lanes; i++) {
		campaign->lanes[i].campaign = campaign;
		campaign->busy_lanes += start_next_port(&campaign->lanes[i]);
	}
	return (long)campaign->count;
}

void ibc_campaign_step(struct ibc_campaign *campaign)
{
	if (campaign->ports && !campaign->busy_lanes)
		ibc_campaign_free(campaign);
}

void ibc_campaign_free(struct ibc_campaign *campaign)
{
	free(campaign->ports);
	free(campaign->lanes);
	*campaign = (struct ibc_campaign){ .list = campaign->list, .rules = campaign->rules };
}
