/*
 * A snapshot as bytes: its struct, with the number of rows in place of each array, and then the
 * arrays. A pointer to a row is sent as the row's index plus 1, and NULL as 0.
 */
#ifndef IBC_CONTROL_CODEC_H
#define IBC_CONTROL_CODEC_H

#include "core/snapshot/snapshot.h"

size_t ibc_snapshot_encoded_size(const struct ibc_snapshot *snapshot);
void ibc_snapshot_encode(const struct ibc_snapshot *snapshot, void *bytes);

/* Where the decoder gets its bytes, so that they can go from a socket straight into the arrays. */
struct ibc_byte_source {
	/* Fills @bytes. 0, or a negative errno and then it has filled in the decoder's @why. */
	int (*read)(void *context, void *bytes, size_t size);
	void *context;
};

/*
 * Reads @size bytes, or fewer if it fails. Gives 0, or a negative errno and a sentence in @why, of
 * IBC_MESSAGE_SIZE bytes. The caller releases the snapshot.
 */
int ibc_snapshot_decode(const struct ibc_snapshot **result, const struct ibc_byte_source *source,
			size_t size, char *why);

#endif
