package dev.writ.duckdb;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.Admin;
import dev.writ.admin.Copy;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Builds a copy of a store beside its place, and renames it when it is whole. */
final class Backup {
  private Backup() {}

  static Copy copy(Store source, Path folder, Consumer<Path> more) {
    return build(
        folder,
        () -> false,
        (store, draft) -> {
          Copy copy = Admin.of(source).copyTo(store);
          more.accept(draft);
          return copy;
        });
  }

  /** Once the source has moved, the draft is the only store that can take over, so it is kept. */
  static Copy move(Store source, Path folder, Consumer<Path> more) {
    BooleanSupplier moved = () -> source.journal().storeStatus().phase() == StoreStatus.Phase.MOVED;
    if (moved.getAsBoolean() && !DuckDbStore.exists(draftOf(folder))) {
      source.journal().storeStatus().admit();
    }
    return build(
        folder, moved, (store, draft) -> Admin.of(source).moveTo(store, () -> more.accept(draft)));
  }

  private static Path draftOf(Path folder) {
    Path target = folder.toAbsolutePath().normalize();
    return target.resolveSibling(target.getFileName() + ".writ-partial");
  }

  private static Copy build(Path folder, BooleanSupplier keep, BiFunction<Store, Path, Copy> fill) {
    Path target = folder.toAbsolutePath().normalize();
    try {
      if (Files.exists(target) && (!Files.isDirectory(target) || contents(target).size() > 1)) {
        throw new WritException(
            ErrorCode.INVALID_USE, target + " is not empty. Name a new folder for the copy.");
      }
      Folder draft = Folder.prepare(draftOf(target));
      try {
        Copy copy;
        try (Store store =
            DuckDbStore.open(draft, keep.getAsBoolean() ? kept -> {} : Backup::clear)) {
          copy = fill.apply(store, draft.path());
        }
        Files.deleteIfExists(target);
        Files.move(draft.path(), target, StandardCopyOption.ATOMIC_MOVE);
        AtomicFile.syncFolder(requireNonNull(target.getParent()));
        return copy;
      } catch (IOException | RuntimeException | Error e) {
        discard(draft, keep, e);
        throw e;
      }
    } catch (IOException e) {
      throw new Folder(target).unusable(e);
    }
  }

  /** Removes the draft of a failed attempt, unless it must be kept or another attempt has it. */
  private static void discard(Folder draft, BooleanSupplier keep, Throwable failure) {
    try {
      if (Files.exists(draft.path()) && !keep.getAsBoolean() && clearUnlessLocked(draft)) {
        for (Path path : List.of(draft.lock(), draft.holder(), draft.path())) {
          Files.deleteIfExists(path);
        }
      }
    } catch (IOException | RuntimeException e) {
      failure.addSuppressed(e);
    }
  }

  private static boolean clearUnlessLocked(Folder draft) {
    FolderLock lock;
    try {
      lock = FolderLock.acquire(draft);
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.STORE_LOCKED)) {
        return false;
      }
      clear(draft); // Locking writes, so it fails on a full disk.
      return true;
    }
    try (lock) {
      clear(draft);
      return true;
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
