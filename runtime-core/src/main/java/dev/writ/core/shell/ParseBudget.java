package dev.writ.core.shell;

/** What reading one call may still cost, shared by every script that is nested in it. */
final class ParseBudget {
  static final int MAX_DEPTH = 32;
  static final int MAX_CHARACTERS = 1 << 20;
  static final int MAX_COMMANDS = 2_000;
  static final int MAX_PATHS = 10_000;

  private int depth;
  private long characters;
  private int commands;
  private long paths;

  void read(int length) {
    characters += length;
    if (characters > MAX_CHARACTERS) {
      throw new Unreadable("it is longer than " + MAX_CHARACTERS + " characters");
    }
  }

  void command() {
    if (++commands > MAX_COMMANDS) {
      throw new Unreadable("it has more than " + MAX_COMMANDS + " commands");
    }
  }

  void paths(int count) {
    paths += count;
    if (count > 0 && paths > MAX_PATHS) {
      throw new Unreadable("it writes more than " + MAX_PATHS + " paths");
    }
  }

  void nested(Runnable reading) {
    if (depth >= MAX_DEPTH) {
      throw new Unreadable("it is nested more than " + MAX_DEPTH + " deep");
    }
    depth++;
    try {
      reading.run();
    } finally {
      depth--;
    }
  }
}
