/*
 * Concludes from successive snapshots which cables and nodes have problems. docs/problems.md has
 * the rules. For the collector's thread.
 */
#ifndef IBC_HEALTH_HEALTH_H
#define IBC_HEALTH_HEALTH_H

#include "core/model/discovery_pass.h"
#include "core/store/store.h"

struct ibc_health_setup {
	const struct ibc_context *context;
	const struct ibc_inventory *inventory;
	const struct ibc_discovery_pass *discovery; /* the last that has ended */
	struct ibc_store *store;
	struct ibc_events *events;
	bool is_one_look; /* there will be no later sweep to wait for */
};

struct ibc_health;

/* NULL if out of memory. */
struct ibc_health *ibc_health_create(const struct ibc_health_setup *setup);
void ibc_health_destroy(struct ibc_health *health);

/*
 * Judges a snapshot that was just built from the inventory, after the @parts of a sweep or none,
 * and adds the problems and peers to it. False if out of memory.
 */
bool ibc_health_judge(struct ibc_health *health, struct ibc_snapshot *snapshot, unsigned int parts);
/* Sets how many problems it matched. The next snapshot shows the result. */
void ibc_health_acknowledge(struct ibc_health *health, struct ibc_acknowledgement *request);
/* Hands what has changed to the store. Unless it @is_urgent, a part at a time: call it often. */
void ibc_health_save(struct ibc_health *health, bool is_urgent);

#endif
