package dev.writ.core.shell;

/**
 * What the table says of a program or a command besides its tags. The table's head explains each.
 */
enum Trait {
  LONG_OPTIONS,
  PLUS_OPTIONS,
  FORWARDS,
  GOALS,
  IN_SHELL,
  VALUED,
  ATTACHED,
  VARIABLE,
  RUNS,
  RUNS_SCRIPT,
  RUNS_JOINED,
  RUNS_STDIN,
  RUNS_EXEC,
  SCRIPT,
  APPENDS,
  ELSEWHERE,
  FOLDER,
  UNCLEAR,
  IDLE,
  DIVERTS,
  ASSIGNS,
  WRITES,
  TREE,
  PATCH,
  REPOSITORY,
  TAG,
  SHELL,
  NO_SHELL
}
