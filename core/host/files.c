#include "core/host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/base/text.h"

int ibc_file_read(const char *path, char text[IBC_FILE_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	text[0] = '\0';
	if (fd < 0)
		return -errno;

	/* sysfs gives all of a file to the first read. */
	ssize_t length = read(fd, text, IBC_FILE_SIZE);
	int error = length < 0 ? -errno : 0;

	close(fd);
	if (length >= IBC_FILE_SIZE || (length > 0 && memchr(text, '\0', length)))
		error = -EBADMSG;
	text[error ? 0 : length] = '\0';
	return error;
}

static int is_entry(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

int ibc_listing_read(struct ibc_listing *listing, const char *path)
{
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_entry, compare_entries);

	*listing = (struct ibc_listing){ 0 };
	if (count < 0)
		return -errno;
	listing->entries = entries;
	listing->count = count;
	return 0;
}

void ibc_listing_free(struct ibc_listing *listing)
{
	for (size_t i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
	*listing = (struct ibc_listing){ 0 };
}

bool ibc_listing_has(const struct ibc_listing *listing, const char *name)
{
	for (size_t i = 0; i < listing->count; i++)
		if (strcmp(listing->entries[i]->d_name, name) == 0)
			return true;
	return false;
}

uint64_t ibc_listing_hash(const struct ibc_listing *listing, uint64_t hash)
{
	for (size_t i = 0; i < listing->count; i++) {
		hash = ibc_hash_mix(hash, ibc_text_hash(listing->entries[i]->d_name));
		hash = ibc_hash_mix(hash, listing->entries[i]->d_ino);
	}
	return hash;
}

int ibc_folder_probe(struct ibc_folder *folder, const char *path)
{
	DIR *directory = opendir(path);
	struct statfs filesystem;
	struct stat status;
	int error = 0;

	*folder = (struct ibc_folder){ 0 };
	if (!directory)
		return -errno;
	if (fstat(dirfd(directory), &status) || fstatfs(dirfd(directory), &filesystem))
		error = -errno;
	else
		*folder = (struct ibc_folder){ status.st_dev, status.st_ino,
					       filesystem.f_type == SYSFS_MAGIC };
	closedir(directory);
	return error;
}

uint64_t ibc_hash_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ (hash >> 32);
}
