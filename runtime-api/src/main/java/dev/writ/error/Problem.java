package dev.writ.error;

/**
 * One fault in a document, and where it is.
 *
 * @param source the file, or a description of a document that has none
 * @param line counted from 1, or 0 where there is no text, as in a flow built in Java
 * @param column counted from 1, or 0 with the line
 * @param path the value at fault, such as {@code steps[2].needs}; empty for the whole document
 * @param message what was expected and what to do
 */
public record Problem(String source, int line, int column, String path, String message) {
  @Override
  public String toString() {
    String place = line > 0 ? source + ":" + line + ":" + column : source;
    return place + ": " + (path.isEmpty() ? "" : path + ": ") + message;
  }
}
