package dev.writ.packs;

import dev.writ.error.WritException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Unpacked packs, a folder for each pin. Nothing in it is believed until it has been hashed again,
 * and folders appear whole, so processes may share it.
 */
record Cache(Path root) {
  Path folder(Requirement wanted) {
    return root.resolve(
        wanted.name() + "-" + wanted.pin().digest().substring("sha256:".length()).substring(0, 24));
  }

  /** Empty also if the copy is damaged, since it is then fetched again. */
  Optional<Contents> find(Requirement wanted) {
    try {
      return Files.isDirectory(folder(wanted), LinkOption.NOFOLLOW_LINKS)
          ? Optional.of(Contents.of(folder(wanted)))
          : Optional.empty();
    } catch (IOException | WritException e) {
      return Optional.empty();
    }
  }

  void put(Requirement wanted, Contents contents) throws IOException {
    if (holds(wanted, contents)) {
      return;
    }
    Path work = Files.createTempDirectory(Files.createDirectories(root), ".unpacking-");
    try {
      contents.writeTo(Files.createDirectory(work.resolve("new")));
      if (Files.exists(folder(wanted), LinkOption.NOFOLLOW_LINKS) && !holds(wanted, contents)) {
        Files.move(folder(wanted), work.resolve("damaged"), StandardCopyOption.ATOMIC_MOVE);
      }
      Files.move(work.resolve("new"), folder(wanted), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (!holds(wanted, contents)) { // Otherwise another process was first.
        throw e;
      }
    } finally {
      delete(work);
    }
  }

  private boolean holds(Requirement wanted, Contents contents) {
    return find(wanted).filter(found -> found.hashes().equals(contents.hashes())).isPresent();
  }

  static void delete(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
