/* Passes what is known of nodes, links and problems to and from the ledger. */
#include "core/store/internal.h"

uint64_t ibc_store_session(const struct ibc_store *store)
{
	return store->session;
}

bool ibc_store_load_known(struct ibc_store *store, const struct ibc_known_visitor *visitor)
{
	return store->is_synced && ibc_ledger_load_known(store->reader, visitor);
}

bool ibc_store_next_acknowledgement(struct ibc_store *store, int64_t after,
				    struct ibc_known_acknowledgement *acknowledgement)
{
	return store->is_synced && ibc_ledger_next_acknowledgement(
					   store->reader, after, acknowledgement) == IBC_ROW_FOUND;
}

bool ibc_store_has_known_unsaved(const struct ibc_store *store)
{
	return store->known;
}

static struct ibc_known_node **end_of(struct ibc_known_node **link)
{
	while (*link)
		link = &(*link)->next;
	return link;
}

void ibc_store_save_known(struct ibc_store *store, struct ibc_known_node *nodes)
{
	*end_of(&store->known) = nodes;
}

void ibc_store_add_known_to_batch(struct ibc_store *store, size_t most_rows)
{
	struct ibc_known_node **end = &store->writes.batch.known;

	for (size_t rows = 0; store->known && rows < most_rows; end = &(*end)->next) {
		*end = store->known;
		store->known = store->known->next;
		(*end)->next = NULL;
		rows += 1 + (*end)->link_count + (*end)->problem_count;
	}
}

void ibc_store_take_known_back(struct ibc_store *store)
{
	*end_of(&store->writes.batch.known) = store->known;
	store->known = store->writes.batch.known;
	store->writes.batch.known = NULL;
}
