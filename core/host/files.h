/*
 * Files and folders, each opened by its full path and closed at once: a descriptor that is kept
 * would follow a device through a rename, and 256 devices have too many files.
 * Failures are negative errno values.
 */
#ifndef IBC_HOST_FILES_H
#define IBC_HOST_FILES_H

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for the longest file that we read, a node's description, and more. */
#define IBC_FILE_SIZE 128

/* Reads the whole file. -EBADMSG if the file is too long or holds a NUL. */
int ibc_file_read(const char *path, char text[IBC_FILE_SIZE]);

/* A folder's entries, in strcmp() order. */
struct ibc_listing {
	struct dirent **entries;
	size_t count;
};

/* @listing is empty after a failure. */
int ibc_listing_read(struct ibc_listing *listing, const char *path);
void ibc_listing_free(struct ibc_listing *listing);
bool ibc_listing_has(const struct ibc_listing *listing, const char *name);
/* Mixes every name and inode into @hash, so that it changes when an entry is re-created. */
uint64_t ibc_listing_hash(const struct ibc_listing *listing, uint64_t hash);

struct ibc_folder {
	uint64_t filesystem;
	uint64_t inode;
	bool in_sysfs; /* the running kernel's, not a copy */
};

int ibc_folder_probe(struct ibc_folder *folder, const char *path);

uint64_t ibc_hash_mix(uint64_t hash, uint64_t value);

#endif
