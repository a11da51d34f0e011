/*
 * A disk that can fail its syncs and lose its power, for a child process to preload.
 *
 * Each sync that succeeds saves the file's content as DISK_SYNCED/INODE: all that a power cut would
 * leave of it. The DISK_FAILURES syncs from number DISK_FIRST_FAILURE on fail and save nothing.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static long syncs;

static void save(int fd, const struct stat *file) {
  char source[64], saved[PATH_MAX], other[PATH_MAX + 8];
  snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
  snprintf(saved, sizeof saved, "%s/%lu", getenv("DISK_SYNCED"), (unsigned long) file->st_ino);

  /* A link keeps the inode's number from passing to another file. */
  snprintf(other, sizeof other, "%s.link", saved);
  linkat(AT_FDCWD, source, AT_FDCWD, other, AT_SYMLINK_FOLLOW);

  snprintf(other, sizeof other, "%s.part", saved);
  int in = open(source, O_RDONLY);
  int out = open(other, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  ssize_t copied;
  do {
    copied = sendfile(out, in, NULL, 1 << 30);
  } while (copied > 0);
  if (copied < 0 || close(in) != 0 || close(out) != 0 || rename(other, saved) != 0) {
    abort();
  }
}

int fsync(int fd) {
  pthread_mutex_lock(&turn);
  long past = ++syncs - atol(getenv("DISK_FIRST_FAILURE"));
  int fails = past >= 0 && past < atol(getenv("DISK_FAILURES"));
  struct stat file;
  if (fails) {
    dprintf(STDERR_FILENO, "sync %ld failed\n", syncs);
  } else if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode)) {
    save(fd, &file);
  }
  pthread_mutex_unlock(&turn);
  errno = fails ? EIO : 0;
  return fails ? -1 : 0;
}

int fdatasync(int fd) {
  return fsync(fd);
}
