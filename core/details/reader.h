/* Decides after each sweep which details are due, and reads them in the background. */
#ifndef IBC_DETAILS_READER_H
#define IBC_DETAILS_READER_H

#include "core/inventory/inventory.h"

struct ibc_detail_reader;

/* NULL if out of memory. */
struct ibc_detail_reader *ibc_detail_reader_create(const struct ibc_context *context,
						   const struct ibc_inventory *inventory);
void ibc_detail_reader_destroy(struct ibc_detail_reader *reader);
/* Lets go of every node and port, so that they can be freed. */
void ibc_detail_reader_cancel(struct ibc_detail_reader *reader);

/* Call when @parts, of enum ibc_sweep_part, have ended, and before their snapshot is built. */
void ibc_detail_reader_review(struct ibc_detail_reader *reader, unsigned int parts);
/* It has no times of its own: only a review or a reply gives it work. */
void ibc_detail_reader_step(struct ibc_detail_reader *reader, bool sweep_is_running);
/* Rises when all that was due has been read, if any of it gave a value. */
uint64_t ibc_detail_reader_changes(const struct ibc_detail_reader *reader);

#endif
