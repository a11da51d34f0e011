package dev.writ.duckdb;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.Admin;
import dev.writ.admin.Copy;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Builds a copy of a store beside its place, and renames it when it is whole. */
final class Backup {
  private Backup() {}

  static Copy make(Store source, Path folder, Consumer<Path> more) {
    Path target = folder.toAbsolutePath().normalize();
    try {
      if (Files.exists(target) && (!Files.isDirectory(target) || contents(target).size() > 1)) {
        throw new WritException(
            ErrorCode.INVALID_USE, target + " is not empty. Name a new folder for the copy.");
      }
      Folder draft = Folder.prepare(target.resolveSibling(target.getFileName() + ".writ-partial"));
      Copy copy;
      try (Store store = DuckDbStore.open(draft, Backup::clear)) {
        copy = Admin.of(source).copyTo(store);
        more.accept(draft.path());
      }
      Files.deleteIfExists(target);
      Files.move(draft.path(), target, StandardCopyOption.ATOMIC_MOVE);
      AtomicFile.syncFolder(requireNonNull(target.getParent()));
      return copy;
    } catch (IOException e) {
      throw new Folder(target).unusable(e);
    }
  }

  /** Removes what an earlier attempt left, under the lock that shows it to have ended. */
  private static void clear(Folder draft) {
    try {
      for (Path path : contents(draft.path())) {
        if (!List.of(draft.path(), draft.lock(), draft.holder()).contains(path)) {
          Files.delete(path);
        }
      }
    } catch (IOException e) {
      throw draft.unusable(e);
    }
  }

  /** The folder comes last, after all that it holds. */
  private static List<Path> contents(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.sorted(Comparator.reverseOrder()).toList();
    }
  }
}
