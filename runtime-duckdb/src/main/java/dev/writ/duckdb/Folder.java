package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A store's folder, and what is where in it. */
record Folder(Path path) {
  /** Creates the folder if it is missing, and resolves its links. */
  static Folder prepare(Path given) {
    Path path = checkName(given.toAbsolutePath());
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw new WritException(
          ErrorCode.STORE_FAILED, path + " is a file, but a store is a folder. Name a folder.");
    }
    try {
      AtomicFile.createFolders(path);
      return new Folder(checkName(path.toRealPath()));
    } catch (IOException e) {
      throw new Folder(path).unusable(e);
    }
  }

  /** The driver reads ';' as the start of options; DuckDB '?' as a query and '\' as a separator. */
  private static Path checkName(Path path) {
    for (Path name : path) {
      if (name.toString().chars().anyMatch(c -> c == ';' || c == '?' || c == '\\')) {
        throw new WritException(
            ErrorCode.STORE_FAILED,
            "DuckDB cannot use %s. Choose a folder with no ';', '?' or '\\' in its path."
                .formatted(path));
      }
    }
    return path;
  }

  Path database() {
    return path.resolve("journal.duckdb");
  }

  /** DuckDB's write-ahead log: the commits since the last checkpoint. */
  Path wal() {
    return path.resolve("journal.duckdb.wal");
  }

  /** The two files of the {@link CommitLog}. */
  List<Path> commitLogs() {
    return List.of(path.resolve("journal.commits-0"), path.resolve("journal.commits-1"));
  }

  /** Empty files. Each says that the commit log's file of that number has had a record. */
  List<Path> logMarkers() {
    return List.of(path.resolve("writ.logged-0"), path.resolve("writ.logged-1"));
  }

  /** Whether there are commits that only make sense with their database. */
  boolean hasLog() {
    return Files.exists(wal()) || commitLogs().stream().anyMatch(Files::exists);
  }

  /** Where a database is built, to be renamed when it is whole. */
  Path draft() {
    return path.resolve("journal.new");
  }

  Path draftWal() {
    return path.resolve("journal.new.wal");
  }

  Path artifacts() {
    return path.resolve("artifacts");
  }

  Path lock() {
    return path.resolve("writ.lock");
  }

  Path holder() {
    return path.resolve("writ.holder");
  }

  /** Makes the names in the folder survive a power cut. */
  void sync() throws IOException {
    AtomicFile.syncFolder(path);
  }

  WritException unusable(IOException cause) {
    return new WritException(
        ErrorCode.STORE_FAILED,
        "Cannot keep a store in %s: %s. Choose a folder that this user can write to, with free space."
            .formatted(path, cause),
        cause);
  }

  WritException corrupt(String finding, @Nullable Throwable cause) {
    return new WritException(
        ErrorCode.STORE_CORRUPT,
        "The store in %s is damaged: %s. Restore the folder from a backup, or use another one."
            .formatted(path, finding),
        cause);
  }

  WritException tooNew(String finding) {
    return new WritException(
        ErrorCode.STORE_TOO_NEW,
        "The store in %s was written by a later version of Writ: %s. Upgrade Writ to open it."
            .formatted(path, finding));
  }
}
