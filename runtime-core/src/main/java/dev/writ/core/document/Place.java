package dev.writ.core.document;

import dev.writ.error.Problem;

/** A position in a text, counted from 1. */
record Place(int line, int column) {
  /** The place of whatever was built in Java. */
  static final Place NONE = new Place(0, 0);

  static final Place START = new Place(1, 1);

  /** The place of the character that follows this text. */
  static Place after(String text) {
    int line = 1 + (int) text.chars().filter(c -> c == '\n').count();
    return new Place(line, text.length() - text.lastIndexOf('\n'));
  }

  Problem problem(String source, String path, String message) {
    return new Problem(source, line, column, path, message);
  }
}
