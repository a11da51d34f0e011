package dev.writ.core.store;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonString;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Artifacts as plain files, at {@code TENANT/ab/abcdef…} under one folder. A tenant's folder is
 * named by a hash, because some file systems take two names that differ in case for one.
 */
final class FileArtifacts implements ArtifactStore {
  private static final Pattern DIGEST = Pattern.compile("sha256:([0-9a-f]{64})");

  private final Path folder;

  FileArtifacts(Path folder) {
    this.folder = folder;
  }

  @Override
  public String put(Tenant tenant, InputStream content) {
    try {
      Path partial = Files.createTempFile(create(folder.resolve("incoming")), null, null);
      try {
        HashingStream hashing = new HashingStream(content);
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
          hashing.transferTo(out);
          out.getFD().sync();
        }
        Path file = file(tenant, hashing.digest());
        Path parent = create(requireNonNull(file.getParent()));
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        sync(parent);
        return hashing.digest();
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.STORE_FAILED,
          "Could not store an artifact in %s: %s. Check its source, and the folder's space and permissions."
              .formatted(folder, e),
          e);
    }
  }

  @Override
  public InputStream open(Tenant tenant, String digest) {
    Path file = file(tenant, digest);
    try {
      return new HashingStream(Files.newInputStream(file)) {
        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
          int count = super.read(buffer, offset, length);
          if (count < 0 && !digest().equals(digest)) {
            throw new WritException(
                ErrorCode.STORE_CORRUPT,
                "Artifact " + digest + " is damaged. Restore " + file + " from a backup.");
          }
          return count;
        }
      };
    } catch (NoSuchFileException e) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no artifact " + digest + ".", e);
    } catch (IOException e) {
      throw new WritException(ErrorCode.STORE_FAILED, "Could not read " + file + ": " + e, e);
    }
  }

  private Path file(Tenant tenant, String digest) {
    Matcher form = DIGEST.matcher(digest);
    if (!form.matches()) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "There is no such artifact. A digest is 'sha256:' and 64 lower-case hexadecimal digits.");
    }
    String owner =
        new JsonString(tenant.name()).digest().substring("sha256:".length()).substring(0, 32);
    return folder.resolve(owner).resolve(form.group(1).substring(0, 2)).resolve(form.group(1));
  }

  /** Creates a folder so that it survives a power cut. */
  private synchronized Path create(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent != null && !Files.isDirectory(directory)) {
      create(parent);
      Files.createDirectories(directory);
      sync(parent);
    }
    return directory;
  }

  private static void sync(Path directory) throws IOException {
    // Unlike a FileChannel, this kind is not closed by an interrupt.
    try (var channel = AsynchronousFileChannel.open(directory, StandardOpenOption.READ)) {
      channel.force(true);
    } catch (AccessDeniedException e) {
      // Windows cannot open a folder, and journals the rename by itself.
    }
  }
}
