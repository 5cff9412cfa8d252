/* The files in the state folder, and the locks between the processes that share it. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/ledger/internal.h"

/* Locks are single bytes of the lock file, at a base plus the hash of a name. */
#define SETUP_LOCK 0
#define LOCK_SPAN ((off_t)1 << 40)
#define CLIENT_LOCKS LOCK_SPAN
#define NODE_LOCKS (2 * LOCK_SPAN)

#define LOCK_TRIES 200
#define LOCK_PAUSE_MS 5

/* Room that the longest file name needs behind the folder's. */
#define NAME_ROOM 64

static const char *const database_suffixes[] = { "", "-wal", "-shm" };

/*
 * Whoever may write the folder may write its files, whatever our user and umask. A file that
 * exists is not opened: closing it would drop the locks that SQLite holds on it.
 */
static int create_shared(const char *path, const struct stat *folder)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return errno == EEXIST ? 0 : -errno;

	bool has_group = fchown(fd, geteuid() ? (uid_t)-1 : folder->st_uid, folder->st_gid) == 0;
	mode_t mode = 0600;

	/* No mere clients: a read lock on one of these files would hold up every reset. */
	if ((folder->st_mode & S_IWGRP) && has_group)
		mode |= 0060;
	if (folder->st_mode & S_IWOTH)
		mode |= 0066;

	int error = fchmod(fd, mode) ? -errno : 0;

	close(fd);
	return error;
}

static int create_database(const struct ibc_state_folder *folder, const struct stat *status)
{
	char path[PATH_MAX];
	int error = 0;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(database_suffixes) && !error; i++) {
		ibc_text_format(path, sizeof(path), "%s%s", folder->database, database_suffixes[i]);
		error = create_shared(path, status);
		if (!error && faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS))
			error = -errno;
	}
	return error;
}

/* Hosts can't share a ledger: SQLite needs shared memory, and clients' names have no host. */
static bool is_on_network(const char *path)
{
	static const uint32_t types[] = {
		0x6969,	    /* NFS */
		0x517b,	    /* SMB */
		0xff534d42, /* CIFS */
		0xfe534d42, /* SMB2 */
		0x0bd00bd0, /* Lustre */
		0x47504653, /* GPFS */
		0x19830326, /* BeeGFS */
		0xaad7aaea, /* PanFS */
		0x00c36400, /* Ceph */
		0x5346414f, /* OpenAFS */
		0x6b414653, /* the kernel's AFS */
		0x01161970, /* GFS2 */
		0x7461636f, /* OCFS2 */
		0x20030528, /* OrangeFS */
		0x18031977, /* WekaFS */
	};
	struct statfs file_system;

	if (statfs(path, &file_system))
		return false;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(types); i++)
		if ((uint32_t)file_system.f_type == types[i])
			return true;
	return false;
}

int ibc_folder_open(struct ibc_state_folder *folder, const char *path,
		    enum ibc_folder_access access)
{
	char resolved[PATH_MAX];
	struct stat status;
	int error = 0;

	/* The folder may be reached through links; its files may not be links. */
	if (!realpath(path, resolved) || stat(resolved, &status))
		return -errno;
	if (is_on_network(resolved))
		return -EREMOTE;
	if (strlen(resolved) > PATH_MAX - NAME_ROOM)
		return -ENAMETOOLONG;
	ibc_text_format(folder->database, sizeof(folder->database), "%s/ledger.db", resolved);
	ibc_text_format(folder->lock, sizeof(folder->lock), "%s/ledger.lock", resolved);

	if (access == IBC_FOLDER_CREATE)
		error = create_shared(folder->lock, &status);
	if (error)
		return error;
	folder->lock_fd = open(folder->lock, (access == IBC_FOLDER_LOOK ? O_RDONLY : O_RDWR) |
						     O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (folder->lock_fd < 0 || fstat(folder->lock_fd, &folder->lock_file))
		return -errno;
	if (access == IBC_FOLDER_CREATE)
		error = ibc_folder_lock_setup(folder);
	if (!error && access == IBC_FOLDER_CREATE)
		error = create_database(folder, &status);
	if (!error && lstat(folder->database, &folder->database_file))
		error = -errno;
	if (!error && !S_ISREG(folder->database_file.st_mode))
		error = S_ISDIR(folder->database_file.st_mode) ? -EISDIR : -ELOOP;
	return error;
}

void ibc_folder_close(struct ibc_state_folder *folder)
{
	if (folder->lock_fd >= 0)
		close(folder->lock_fd);
	folder->lock_fd = -1;
}

bool ibc_is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static bool is_other_file(const char *path, const struct stat *opened)
{
	struct stat now;

	return lstat(path, &now) || !ibc_is_same_file(&now, opened);
}

/* Two clients with different lock files would put samples and reset samples out of order. */
bool ibc_folder_was_replaced(const struct ibc_state_folder *folder)
{
	return is_other_file(folder->database, &folder->database_file) ||
	       is_other_file(folder->lock, &folder->lock_file);
}

int ibc_folder_set_aside(const struct ibc_state_folder *folder, ibc_usec wall, char *name,
			 size_t size)
{
	char from[PATH_MAX];
	char to[PATH_MAX];
	long long stamp = wall / IBC_SECOND;

	do
		ibc_text_format(name, size, "%s.corrupt-%lld", folder->database, stamp++);
	while (access(name, F_OK) == 0);

	/* The database goes last, so that a new one never meets the old journal. */
	for (size_t i = IBC_ARRAY_SIZE(database_suffixes); i-- > 0;) {
		ibc_text_format(from, sizeof(from), "%s%s", folder->database, database_suffixes[i]);
		ibc_text_format(to, sizeof(to), "%s%s", name, database_suffixes[i]);
		if (rename(from, to) && errno != ENOENT)
			return -errno;
	}
	return 0;
}

/* These locks belong to the open file, so no other thread's close() can drop them. */
static int set_lock(const struct ibc_state_folder *folder, short type, off_t byte)
{
	struct flock lock = { .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };

	if (fcntl(folder->lock_fd, F_OFD_SETLK, &lock) == 0)
		return 0;
	return errno == EACCES ? -EAGAIN : -errno;
}

static int wait_for_lock(const struct ibc_state_folder *folder, off_t byte, int tries)
{
	int error;

	while ((error = set_lock(folder, F_WRLCK, byte)) == -EAGAIN && --tries > 0)
		sqlite3_sleep(LOCK_PAUSE_MS);
	return error;
}

static off_t byte_of(off_t base, const char *name)
{
	return base + (off_t)(ibc_text_hash(name) % LOCK_SPAN);
}

int ibc_folder_lock_setup(const struct ibc_state_folder *folder)
{
	int error = wait_for_lock(folder, SETUP_LOCK, LOCK_TRIES);

	return error == -EAGAIN ? -EBUSY : error;
}

void ibc_folder_unlock_setup(const struct ibc_state_folder *folder)
{
	set_lock(folder, F_UNLCK, SETUP_LOCK);
}

int ibc_folder_claim_client(const struct ibc_state_folder *folder, const char *name, bool wait)
{
	return wait_for_lock(folder, byte_of(CLIENT_LOCKS, name), wait ? LOCK_TRIES : 1);
}

int ibc_folder_lock_node(const struct ibc_state_folder *folder, const char *node, bool lock)
{
	return set_lock(folder, lock ? F_WRLCK : F_UNLCK, byte_of(NODE_LOCKS, node));
}

static bool is_locked(const struct ibc_state_folder *folder, off_t start, off_t length)
{
	struct flock lock = {
		.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length
	};

	return fcntl(folder->lock_fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool ibc_folder_node_is_locked(const struct ibc_state_folder *folder, const char *node)
{
	return node ? is_locked(folder, byte_of(NODE_LOCKS, node), 1)
		    : is_locked(folder, NODE_LOCKS, LOCK_SPAN);
}

bool ibc_folder_client_is_running(const struct ibc_state_folder *folder, const char *name)
{
	return is_locked(folder, byte_of(CLIENT_LOCKS, name), 1);
}
