package dev.writ.faults;

/** What a host is doing. Some of these overlap: runs go on during a purge, a backup and a drain. */
enum Phase {
  CREATE,
  OPEN,
  /** The part of opening that reads the commit log into DuckDB. */
  REPLAY,
  MIGRATE,
  RUNS,
  /** A batch of the commit log is on its way into DuckDB. */
  DRAIN,
  PURGE,
  BACKUP,
  ENCRYPT,
  ROTATE,
  CLOSE
}
