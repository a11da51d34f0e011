package dev.writ.core.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.writ.core.document.TextForm;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.policy.Dataset;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dataset on disk. Its hash is the digest of an object that maps each file's relative path to the
 * SHA-256 of its bytes.
 */
public record DatasetValue(String id, String version, String hash, Path path) implements Dataset {
  public static String hashOf(Path path) {
    return walk(path, null);
  }

  @Override
  public void read(BiConsumer<String, byte[]> file) {
    String now = walk(path, file);
    if (!now.equals(hash)) {
      throw new WritException(
          ErrorCode.DATASET_CHANGED,
          "Dataset %s has changed since the run started: its hash was %s and is %s. Restore its files."
              .formatted(id, hash, now));
    }
  }

  private static String walk(Path path, @Nullable BiConsumer<String, byte[]> reader) {
    try {
      Map<String, String> digests = new HashMap<>();
      for (Map.Entry<String, Path> file : files(path.toRealPath()).entrySet()) {
        try (HashingStream bytes = new HashingStream(Files.newInputStream(file.getValue()))) {
          if (reader == null) {
            bytes.transferTo(OutputStream.nullOutputStream());
          } else {
            reader.accept(file.getKey(), bytes.readAllBytes());
          }
          digests.put(file.getKey(), bytes.digest());
        }
      }
      return Json.from(digests).digest();
    } catch (NoSuchFileException e) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no dataset at " + path + ".", e);
    } catch (IOException | UncheckedIOException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The dataset at " + path + " cannot be read: " + e.getMessage(),
          e);
    }
  }

  /** Names are composed and parted by slashes, so that every system gives the same hash. */
  private static SortedMap<String, Path> files(Path root) throws IOException {
    SortedMap<String, Path> files = new TreeMap<>();
    try (Stream<Path> all = Files.walk(root)) {
      for (Path file : all.filter(found -> !Files.isDirectory(found, NOFOLLOW_LINKS)).toList()) {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
          throw new IOException(file + " is a link or a device. A dataset holds only files.");
        }
        String name = (file.equals(root) ? root.getFileName() : root.relativize(file)).toString();
        files.put(TextForm.NFC.of(name.replace(File.separatorChar, '/')), file);
      }
    }
    return files;
  }
}
