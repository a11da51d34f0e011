package dev.writ.core.shell;

import org.jspecify.annotations.Nullable;

/**
 * A place that a call writes or deletes.
 *
 * @param path absolute, or from the workspace, and not normalised; null if only running can tell
 * @param tree whether anything below the path may change too
 */
public record Target(@Nullable String path, boolean tree) {
  private static final int MAX_PATH = 4096;
  private static final int MAX_FOLDER = 512;

  /** A pattern of names stands for the folder in which it starts to match. */
  static Target of(@Nullable String folder, Word word, boolean tree) {
    if (word.form() != Word.Form.GLOB) {
      return new Target(resolve(folder, word), tree || word.is(".") || word.text().endsWith("/"));
    }
    String start = word.text().substring(0, word.text().lastIndexOf('/', word.known()) + 1);
    boolean climbs = word.text().indexOf("..", start.length()) >= 0;
    return new Target(climbs ? null : resolve(folder, Word.of(start)), true);
  }

  static @Nullable String resolve(@Nullable String folder, Word word) {
    String path = word.text();
    if (!word.isFixed() || path.startsWith("~") || path.length() > MAX_PATH) {
      return null;
    } else if (path.startsWith("/")) {
      return path;
    } else if (folder == null || folder.length() > MAX_FOLDER) {
      return null;
    }
    return folder.isEmpty() ? path : folder + "/" + path;
  }
}
