package dev.writ.core.store;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.StoredArtifact;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Artifacts as plain files, at {@code TENANT/ab/abcdef…} under one folder. A tenant's folder has
 * its name in base 36, because some file systems take two names that differ in case for one.
 *
 * <p>Several processes may share the folder, so deleting takes no lock. It renames the file aside,
 * looks at its time, and puts it back if a writer had just stored it again. A file that a kill
 * leaves aside still counts as the artifact.
 */
final class FileArtifacts implements ArtifactStore {
  private static final Pattern ADDRESS = Pattern.compile("sha256:[0-9a-f]{64}|sealed:[0-9a-f]{80}");
  private static final Pattern OWNER = Pattern.compile("t-[0-9a-z]+");
  private static final Pattern FILE = Pattern.compile("([0-9a-f]{64}|[0-9a-f]{80})(\\.aside)?");

  private final Path folder;

  FileArtifacts(Path folder) {
    this.folder = folder;
  }

  @Override
  public String put(Tenant tenant, InputStream content) {
    HashingStream hashing = new HashingStream(content);
    put(tenant, hashing, hashing::digest);
    return hashing.digest();
  }

  @Override
  public void put(Tenant tenant, InputStream content, Supplier<String> address) {
    try {
      Path partial = Files.createTempFile(create(folder.resolve("incoming")), null, null);
      try {
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
          content.transferTo(out);
          // The file system's own clock is too coarse to tell two puts apart.
          Files.setLastModifiedTime(partial, FileTime.from(Instant.now()));
          out.getFD().sync();
        }
        Path file = file(tenant, address.get());
        Path parent = create(requireNonNull(file.getParent()));
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        AtomicFile.syncFolder(parent);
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

    for (Path place : List.of(file, aside(file), file)) {
      try {
        InputStream bytes = Files.newInputStream(place);
        return digest.startsWith("sealed:")
            ? bytes
            : HashingStream.checking(bytes, digest, "Restore " + file + " from a backup.");
      } catch (NoSuchFileException e) {
        // It may have been moved aside, and then back.
      } catch (IOException e) {
        throw failed("read " + file, e);
      }
    }
    throw new WritException(ErrorCode.NOT_FOUND, "There is no artifact " + digest + ".");
  }

  @Override
  public void forEach(Consumer<StoredArtifact> visitor) {
    try {
      for (Path owner : children(folder)) {
        if (OWNER.matcher(name(owner)).matches()) {
          byte[] name = new BigInteger(name(owner).substring(2), 36).toByteArray();
          Tenant tenant = Tenant.of(new String(name, StandardCharsets.US_ASCII));
          for (Path group : children(owner)) {
            visit(tenant, group, visitor);
          }
        }
      }
    } catch (IOException e) {
      throw failed("list " + folder, e);
    }
  }

  private void visit(Tenant tenant, Path group, Consumer<StoredArtifact> visitor)
      throws IOException {
    Set<String> seen = new HashSet<>();
    for (Path found : children(group)) {
      Matcher form = FILE.matcher(name(found));
      if (form.matches()) {
        Path file = group.resolve(form.group(1));
        if (form.group(2) != null) {
          putBack(file);
        }
        String address = (form.group(1).length() == 64 ? "sha256:" : "sealed:") + form.group(1);
        Optional<BasicFileAttributes> now = attributes(file);
        if (now.isPresent() && seen.add(address)) {
          visitor.accept(StoredArtifact.of(tenant, address, now.get().size(), timeOf(now.get())));
        }
      }
    }
  }

  @Override
  public synchronized boolean delete(StoredArtifact listed) {
    Path file = file(listed.tenant(), listed.address());
    try {
      if (!isAsListed(file, listed)) {
        return false;
      }
      Files.move(file, aside(file), StandardCopyOption.ATOMIC_MOVE);
      if (!isAsListed(aside(file), listed)) {
        putBack(file);
        return false;
      }
      Files.delete(aside(file));
      AtomicFile.syncFolder(requireNonNull(file.getParent()));
      return true;
    } catch (NoSuchFileException e) {
      return false;
    } catch (IOException e) {
      throw failed("delete " + file, e);
    }
  }

  private static boolean isAsListed(Path file, StoredArtifact listed) throws IOException {
    return attributes(file).filter(now -> timeOf(now).equals(listed.stored())).isPresent();
  }

  private static Instant timeOf(BasicFileAttributes file) {
    return file.lastModifiedTime().toInstant();
  }

  /** It may take the place of a newer copy, so it gets a new time too. */
  private synchronized void putBack(Path file) throws IOException {
    try {
      Files.setLastModifiedTime(aside(file), FileTime.from(Instant.now()));
      if (Files.exists(file)) {
        Files.delete(aside(file));
      } else {
        Files.move(aside(file), file, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (NoSuchFileException e) {
      // Another process has dealt with it.
    }
  }

  @Override
  public void sweep(Instant idleSince) {
    try {
      for (Path partial : children(folder.resolve("incoming"))) {
        if (attributes(partial).filter(now -> !timeOf(now).isAfter(idleSince)).isPresent()) {
          Files.deleteIfExists(partial);
        }
      }
    } catch (IOException e) {
      throw failed("clean " + folder, e);
    }
  }

  private Path file(Tenant tenant, String address) {
    if (!ADDRESS.matcher(address).matches()) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "There is no such artifact. A digest is 'sha256:' and 64 lower-case hexadecimal digits.");
    }
    String owner =
        "t-" + new BigInteger(tenant.name().getBytes(StandardCharsets.US_ASCII)).toString(36);
    String digits = address.substring(address.indexOf(':') + 1);
    return folder.resolve(owner).resolve(digits.substring(0, 2)).resolve(digits);
  }

  private static Path aside(Path file) {
    return file.resolveSibling(name(file) + ".aside");
  }

  private static String name(Path file) {
    return String.valueOf(file.getFileName());
  }

  private static List<Path> children(Path directory) throws IOException {
    try (Stream<Path> all = Files.list(directory)) {
      return all.sorted().toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    }
  }

  private static Optional<BasicFileAttributes> attributes(Path file) throws IOException {
    try {
      return Optional.of(Files.readAttributes(file, BasicFileAttributes.class));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static WritException failed(String action, IOException cause) {
    return new WritException(ErrorCode.STORE_FAILED, "Could not " + action + ": " + cause, cause);
  }

  /** The lock keeps a thread from using a folder that another has made and not yet synced. */
  private synchronized Path create(Path directory) throws IOException {
    AtomicFile.createFolders(directory);
    return directory;
  }
}
