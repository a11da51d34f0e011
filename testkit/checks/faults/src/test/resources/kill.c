/*
 * Kills the process that preloads it just before change number KILL_AT to the journal files in
 * KILL_FOLDER. A change is a write, a truncation, a sync, a rename or a deletion.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long changes;

static void before_path(const char *path) {
  const char *folder = getenv("KILL_FOLDER");
  size_t length = strlen(folder);
  int ours = strncmp(path, folder, length) == 0
      && (path[length] == 0 || strncmp(path + length, "/journal", 8) == 0);
  if (ours && __sync_add_and_fetch(&changes, 1) == atol(getenv("KILL_AT"))) {
    kill(getpid(), SIGKILL);
    pause();
  }
}

static void before(int fd) {
  char link[64], path[PATH_MAX] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  if (readlink(link, path, sizeof path - 1) > 0) {
    before_path(path);
  }
}

#define WRAP(type, name, parameters, arguments, check)       \
  type name parameters {                                     \
    check;                                                   \
    return ((type(*) parameters) dlsym(RTLD_NEXT, #name)) arguments; \
  }

WRAP(ssize_t, write, (int fd, const void *bytes, size_t n), (fd, bytes, n), before(fd))
WRAP(ssize_t, pwrite, (int fd, const void *bytes, size_t n, off_t at), (fd, bytes, n, at), before(fd))
WRAP(ssize_t, pwrite64, (int fd, const void *bytes, size_t n, off64_t at), (fd, bytes, n, at), before(fd))
WRAP(int, ftruncate, (int fd, off_t length), (fd, length), before(fd))
WRAP(int, fsync, (int fd), (fd), before(fd))
WRAP(int, fdatasync, (int fd), (fd), before(fd))
WRAP(int, rename, (const char *from, const char *to), (from, to), before_path(from))
WRAP(int, unlink, (const char *path), (path), before_path(path))
WRAP(int, remove, (const char *path), (path), before_path(path))
