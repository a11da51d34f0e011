package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.Sealer;
import dev.writ.error.WritException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The folder that keeps vectors, one in each file. Thread-safe, and processes share it with no
 * lock.
 *
 * <p>A vector's key is {@code SPACE/TEXT}, each a hash. In the clear its file is {@code
 * TENANT/KEY}. A hash confirms a guess at the text, so for an encrypted store the file is {@code
 * TENANT/sealed-KEYS/NAME}, where both names need the store's keys. Such a file holds the vector's
 * key too, so that it can be renamed after a rotation.
 */
final class VectorFolder {
  private static final String SEALED = "sealed-";
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");
  private static final Pattern SECTION = Pattern.compile("(" + SEALED + ")?" + HASH);
  private static final int KEY_BYTES = 129;

  /** More than any vector needs. */
  private static final int MAX_BYTES = 1 << 15;

  private final Path root;

  /** The sections for whose keys the folder has been converted. */
  private final Set<String> converted = new HashSet<>();

  VectorFolder(Path root) {
    this.root = root;
  }

  /** Empty if the file is missing, or does not open with these keys. */
  Optional<byte[]> read(String tenant, String key, @Nullable Sealer sealer) throws IOException {
    Path file = fileOf(tenant, key, sealer);
    return sealer == null
        ? bytesOf(file)
        : opened(file, sealer).map(plain -> Arrays.copyOfRange(plain, KEY_BYTES, plain.length));
  }

  void write(String tenant, String key, byte[] bytes, @Nullable Sealer sealer) throws IOException {
    Path file = fileOf(tenant, key, sealer);
    Disk.createFolder(requireNonNull(file.getParent()));
    byte[] keyed =
        ByteBuffer.allocate(KEY_BYTES + bytes.length)
            .put(key.getBytes(StandardCharsets.US_ASCII))
            .put(bytes)
            .array();
    Files.write(file, sealer == null ? bytes : sealer.seal(placeOf(file), keyed));
  }

  /**
   * Moves every tenant's vectors under these keys, if they are in the clear or from before a
   * rotation. Each is written before it is deleted, so a kill loses none. Other files are left.
   */
  synchronized void convertTo(Sealer sealer) throws IOException {
    String current = sectionOf(sealer);
    if (converted.contains(current)) {
      return;
    }
    for (Path tenant : children(root, HASH)) {
      for (Path section : children(tenant, SECTION)) {
        if (!nameOf(section).equals(current)) {
          convert(nameOf(tenant), section, sealer);
        }
      }
    }
    converted.add(current);
  }

  private void convert(String tenant, Path section, Sealer sealer) throws IOException {
    boolean sealed = nameOf(section).startsWith(SEALED);
    for (Path file : children(section, HASH)) {
      Optional<byte[]> found = sealed ? opened(file, sealer) : bytesOf(file);
      if (found.isPresent()) {
        byte[] bytes = found.get();
        String key =
            sealed
                ? new String(bytes, 0, KEY_BYTES, StandardCharsets.US_ASCII)
                : nameOf(section) + "/" + nameOf(file);
        write(tenant, key, Arrays.copyOfRange(bytes, sealed ? KEY_BYTES : 0, bytes.length), sealer);
        Files.deleteIfExists(file);
      }
    }
    try {
      if (Files.isDirectory(section, LinkOption.NOFOLLOW_LINKS)) {
        Files.deleteIfExists(section);
      }
    } catch (DirectoryNotEmptyException expected) {
      // What is left belongs to another store.
    }
  }

  private Path fileOf(String tenant, String key, @Nullable Sealer sealer) {
    return sealer == null
        ? root.resolve(tenant).resolve(key)
        : root.resolve(tenant)
            .resolve(sectionOf(sealer))
            .resolve(sealer.nameOf(tenant + "/" + key));
  }

  private static String sectionOf(Sealer sealer) {
    return SEALED + sealer.nameOf("vectors");
  }

  private String placeOf(Path file) {
    return "vectors/" + root.relativize(file).getName(0) + "/" + nameOf(file);
  }

  private static String nameOf(Path path) {
    return String.valueOf(path.getFileName());
  }

  private Optional<byte[]> opened(Path file, Sealer sealer) throws IOException {
    try {
      return bytesOf(file).map(bytes -> sealer.open(placeOf(file), bytes));
    } catch (WritException damagedOrForeign) {
      return Optional.empty();
    }
  }

  private static Optional<byte[]> bytesOf(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(in.readNBytes(MAX_BYTES));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static List<Path> children(Path folder, Pattern names) throws IOException {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> all =
        Files.newDirectoryStream(folder, path -> names.matcher(nameOf(path)).matches())) {
      all.forEach(found::add);
    } catch (NoSuchFileException | NotDirectoryException expected) {
      // Nothing has been kept yet, or another process has converted it.
    }
    return found;
  }
}
