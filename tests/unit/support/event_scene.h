/* Made-up snapshots for the tests of events: change nodes and ports, then call scene_sweep(). */
#ifndef TESTS_SUPPORT_EVENT_SCENE_H
#define TESTS_SUPPORT_EVENT_SCENE_H

#include "core/events/events.h"

#define SCENE_ROOM 600
#define SCENE_INTERVAL (5 * IBC_SECOND)

struct scene {
	struct ibc_options options;
	struct ibc_events *events;
	struct ibc_node_view nodes[SCENE_ROOM];
	struct ibc_port_view ports[SCENE_ROOM];
	bool absent[SCENE_ROOM]; /* by port: left out of the snapshot */
	size_t node_count;
	size_t port_count;
	uint64_t discoveries;
	ibc_usec now;

	/* What the last scene_take() found. */
	unsigned int taken[IBC_EVENT_KIND_COUNT];
	struct ibc_event last;
	char names[IBC_MESSAGE_SIZE];
};

struct scene *scene_create(void);
void scene_destroy(struct scene *scene);

/* Adds a node, in key order, with healthy 4x EDR ports. A key with "0x" is remote. */
struct ibc_port_view *scene_add(struct scene *scene, const char *key, unsigned int ports);

/* Reads every port of the nodes that are not lost, an interval later. */
void scene_observe(struct scene *scene);
/* Empties the queue. Returns the events' names, with spaces between. */
const char *scene_take(struct scene *scene);
/* Observes @count times and then takes. */
const char *scene_sweep(struct scene *scene, unsigned int count);

#endif
