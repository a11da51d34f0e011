package dev.writ.local;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/** Where a path really leads, even if nothing is there yet. */
final class RealPath {
  /** As many as Linux follows. */
  private static final int MAX_LINKS = 40;

  private RealPath() {}

  /**
   * Like {@link Path#toRealPath}, but it also follows dangling links and keeps missing names. It
   * goes name by name because {@code ..} after a link leaves the link's target, not its folder.
   */
  static Path of(Path absolute) throws IOException {
    Deque<Path> ahead = new ArrayDeque<>();
    absolute.forEach(ahead::addLast);
    Path at = requireNonNull(absolute.getRoot());
    int links = 0;
    while (!ahead.isEmpty()) {
      Path next = at.resolve(ahead.removeFirst()).normalize();
      if (!Files.isSymbolicLink(next)) {
        // Only the file system knows the true spelling of a name where case does not count.
        at = Files.exists(next) ? next.toRealPath() : next;
      } else if (++links > MAX_LINKS) {
        throw new java.nio.file.FileSystemException(
            absolute.toString(), null, "its symbolic links form a loop");
      } else {
        Path target = Files.readSymbolicLink(next);
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          ahead.addFirst(target.getName(i));
        }
        at = Objects.requireNonNullElse(target.getRoot(), at);
      }
    }
    return at;
  }
}
