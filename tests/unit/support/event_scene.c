#include "tests/unit/support/event_scene.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

struct scene *scene_create(void)
{
	struct scene *scene = calloc(1, sizeof(*scene));

	ck_assert_ptr_nonnull(scene);
	ck_assert_int_eq(ibc_options_init(&scene->options, IBC_SUBAGENT), 0);
	scene->events = ibc_events_create(&scene->options, NULL);
	return scene;
}

void scene_destroy(struct scene *scene)
{
	ibc_events_destroy(scene->events);
	ibc_options_free(&scene->options);
	free(scene);
}

struct ibc_port_view *scene_add(struct scene *scene, const char *key, unsigned int ports)
{
	struct ibc_node_view *node = &scene->nodes[scene->node_count++];
	struct ibc_port_view *first = &scene->ports[scene->port_count];

	ibc_text_copy(node->key, sizeof(node->key), key);
	node->is_local = strncmp(key, "0x", 2) != 0;
	node->type = ports > 2 ? IBC_NODE_SWITCH : IBC_NODE_ADAPTER;
	for (unsigned int number = 1; number <= ports; number++)
		scene->ports[scene->port_count++] = (struct ibc_port_view){
			.node = node,
			.number = (uint8_t)number,
			.recent = IBC_ALL_COUNTERS,
			.discontinuity_at = IBC_NEVER,
			.status = { .known = IBC_HAS_STATE | IBC_HAS_RATE,
				    .state = IBC_STATE_ACTIVE,
				    .rate_mbps = 100000,
				    .lanes = 4,
				    .speed = IBC_SPEED_EDR },
		};
	return first;
}

void scene_observe(struct scene *scene)
{
	struct ibc_snapshot snapshot = {
		.ports = calloc(SCENE_ROOM, sizeof(*snapshot.ports)),
		.discoveries = scene->discoveries,
		.discovery_duration = IBC_SECOND,
	};

	ck_assert_ptr_nonnull(snapshot.ports);
	scene->now += SCENE_INTERVAL;
	for (size_t i = 0; i < scene->port_count; i++) {
		struct ibc_port_view *port = &scene->ports[i];

		port->status_fresh = true;
		port->reachable = !port->node->lost;
		port->fresh = port->reachable ? port->recent : 0;
		if (port->reachable)
			port->sampled_at = scene->now - IBC_MILLISECOND;
		if (!scene->absent[i])
			snapshot.ports[snapshot.port_count++] = *port;
	}
	ibc_events_observe(scene->events, &snapshot, IBC_SWEEP_WHOLE, scene->now);
	free(snapshot.ports);
}

const char *scene_take(struct scene *scene)
{
	memset(scene->taken, 0, sizeof(scene->taken));
	scene->names[0] = '\0';
	while (ibc_events_take(scene->events, &scene->last)) {
		scene->taken[scene->last.kind]++;
		ibc_text_append(scene->names, sizeof(scene->names), "%s%s",
				scene->names[0] ? " " : "", ibc_event_name(scene->last.kind));
	}
	return scene->names;
}

const char *scene_sweep(struct scene *scene, unsigned int count)
{
	while (count--)
		scene_observe(scene);
	return scene_take(scene);
}
