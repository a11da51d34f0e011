package dev.writ.packs;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Versions;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a manifest: it walks the packs depth first, and takes each name once.
 *
 * <p>Every source is pinned, so there is nothing to solve. The root's own entries are loaded before
 * any pack's, which lets the root choose a mirror for a pack that another one needs.
 */
final class Resolution {
  private static final int MAX_PACKS = 100;

  private final Path manifest;
  private final Options options;
  private final Flow root;
  private final LockFile lock;
  private final Map<String, Loaded> loaded = new TreeMap<>();
  private final Set<String> visited = new HashSet<>();

  /** Where a read-only reading unpacks what it fetches. It is made for the first such pack. */
  private final Map<String, JsonObject> signers = new HashMap<>();

  private @Nullable Path temporary;

  /**
   * Who asks for a pack.
   *
   * @param chain the packs that led here from the root
   * @param folder where its paths start
   * @param fence the fetched pack that its paths must stay in
   */
  private record Holder(List<String> chain, Path folder, @Nullable Path fence) {
    String describe() {
      return chain.isEmpty() ? "the manifest" : String.join(" -> ", chain);
    }
  }

  private record Loaded(PackValue pack, Requirement wanted, Holder by) {
    Holder asHolder(List<String> chain) {
      return new Holder(
          chain,
          pack.folder(),
          wanted.kind() == Requirement.Kind.PATH ? by.fence() : pack.folder());
    }
  }

  Resolution(Path manifest, Options options) {
    this.manifest = manifest;
    this.options = options;
    this.root = Flow.read(manifest, options.limits());
    this.lock = LockFile.of(manifest);
  }

  Flow flow() {
    List<Requirement> requirements = Requirement.of(root, manifest);
    try (Network network = new Network(options, root, requirements)) {
      visit(
          requirements,
          new Holder(List.of(), manifest.toAbsolutePath().normalize().resolveSibling(""), null),
          network);
    } finally {
      removeTemporary();
    }
    Flow flow = root;
    JsonObject resolved = JsonObject.EMPTY;
    for (Loaded each : loaded.values()) {
      flow = flow.including(each.pack().name(), each.pack().flow(), each.pack().identity());
      resolved =
          resolved.with(
              each.pack().name(), lock.entry(each.pack(), signers.get(each.pack().name())));
    }
    if (!resolved.equals(lock.packs())) {
      if (options.locked()) {
        throw lock.outOfDate(
            "The packs in use are %s, and those in the lock file %s."
                .formatted(loaded.keySet(), lock.packs().members().keySet()));
      }
      if (!options.readOnly()) {
        lock.write(resolved);
      }
    }
    return flow;
  }

  private Cache temporaryCache() throws IOException {
    if (temporary == null) {
      temporary = Files.createTempDirectory("writ-packs-");
    }
    return new Cache(temporary);
  }

  private void removeTemporary() {
    try {
      if (temporary != null) {
        Cache.delete(temporary);
      }
    } catch (IOException e) {
      throw new WritException(
          Packs.UNAVAILABLE,
          "The temporary folder " + temporary + " cannot be removed. " + reason(e),
          e);
    }
  }

  private void visit(List<Requirement> requirements, Holder holder, Network network) {
    List<Loaded> found =
        requirements.stream().map(wanted -> require(wanted, holder, network)).toList();
    for (Loaded each : found) {
      if (visited.add(each.pack().name())) {
        List<String> chain =
            Stream.concat(holder.chain().stream(), Stream.of(each.pack().name())).toList();
        visit(
            Requirement.of(each.pack().flow(), each.pack().folder().resolve(PackValue.MANIFEST)),
            each.asHolder(chain),
            network);
      }
    }
  }

  private Loaded require(Requirement wanted, Holder holder, Network network) {
    String subject = "Pack '" + wanted.name() + "', which " + holder.describe() + " needs: ";
    try {
      if (holder.chain().contains(wanted.name())) {
        throw new WritException(
            Packs.CYCLE,
            "Packs cannot need each other, as in %s -> %s. Move what they share to a pack of its own."
                .formatted(holder.describe(), wanted.name()));
      }
      Loaded found = loaded.get(wanted.name());
      if (found == null) {
        found = new Loaded(accept(load(wanted, holder, network), wanted), wanted, holder);
        loaded.put(wanted.name(), found);
      } else if (!isSame(found, wanted, holder)) {
        throw new WritException(
            Packs.CONFLICT,
            "It is %s here, but %s needs %s, which is version %s. Make both name the same pack."
                .formatted(
                    wanted.source(),
                    found.by().describe(),
                    found.wanted().source(),
                    found.pack().version()));
      }
      if (wanted.version().isPresent()
          && !Versions.meets(found.pack().version(), wanted.version().get())) {
        throw new WritException(
            Packs.CONFLICT,
            "Expected version %s, found %s. Check what changed, then ask for that version."
                .formatted(wanted.version().get(), found.pack().version()));
      }
      return found;
    } catch (WritException e) {
      throw e.problems().isEmpty() ? new WritException(e.code(), subject + e.getMessage(), e) : e;
    } catch (IOException e) {
      throw new WritException(Packs.UNAVAILABLE, subject + "It cannot be read. " + reason(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WritException(ErrorCode.CANCELLED, subject + "The thread was interrupted.", e);
    }
  }

  /** A file system's message is often no more than the path. */
  private static String reason(IOException failure) {
    return failure instanceof FileSystemException || failure.getMessage() == null
        ? failure + "."
        : failure.getMessage();
  }

  private boolean isSame(Loaded found, Requirement wanted, Holder holder) throws IOException {
    return wanted.kind() == Requirement.Kind.PATH
        ? Contents.of(locate(wanted, holder)).digest().equals(found.pack().digest())
        : wanted.pin().equals(found.wanted().pin());
  }

  private PackValue load(Requirement wanted, Holder holder, Network network)
      throws IOException, InterruptedException {
    Optional<String> locked = lock.digest(wanted);
    if (loaded.size() == MAX_PACKS) {
      throw Contents.tooLarge("A manifest may use " + MAX_PACKS + " packs in all.");
    } else if (options.locked() && locked.isEmpty()) {
      throw lock.outOfDate("It is not locked with the source " + wanted.source() + ".");
    } else if (wanted.kind() == Requirement.Kind.PATH) {
      Path folder = locate(wanted, holder);
      return PackValue.open(folder, Contents.of(folder), wanted.source(), options.limits());
    } else if (options.cache() == null) {
      throw new WritException(
          ErrorCode.INVALID_USE, "It must be unpacked somewhere. Set Packs.Builder.cache.");
    }
    Cache cache = new Cache(options.cache());
    Path folder = cache.folder(wanted);
    Contents contents =
        locked
            .flatMap(digest -> cache.find(wanted).filter(copy -> copy.digest().equals(digest)))
            .orElse(null);
    if (contents == null) {
      contents = fetch(wanted, holder, network);
      if (locked.isPresent() && !locked.get().equals(contents.digest())) {
        throw LockFile.mismatch(
            "Its files have the digest %s, but %s has %s for the same pinned source. Find out why before you lock anew."
                .formatted(contents.digest(), lock.file(), locked.get()));
      }
      Cache target = options.readOnly() ? temporaryCache() : cache;
      target.put(wanted, contents);
      folder = target.folder(wanted);
    }
    return PackValue.open(folder, contents, wanted.source(), options.limits());
  }

  private Contents fetch(Requirement wanted, Holder holder, Network network)
      throws IOException, InterruptedException {
    boolean git = wanted.kind() == Requirement.Kind.GIT;
    if (wanted.url().isPresent()) {
      if (options.offline()) {
        throw new WritException(
            Packs.UNAVAILABLE,
            "Offline, it must be in the lock file and unchanged in the cache. Lock the manifest once online, as 'writ lock' does.");
      }
      return git
          ? Git.remote(wanted.url().get(), wanted, network)
          : Archive.unpack(network.get(wanted.url().get()), wanted);
    } else if (git) {
      return Git.local(locate(wanted, holder), wanted);
    }
    try (InputStream in = Files.newInputStream(locate(wanted, holder))) {
      return Archive.unpack(Archive.bounded(in), wanted);
    }
  }

  private static Path locate(Requirement wanted, Holder holder) {
    Path path = Requirement.path(holder.folder(), wanted.location());
    Path fence = holder.fence();
    // A repository can borrow objects from anywhere, and a hidden path is not covered by the
    // digest.
    if (fence != null
        && (wanted.kind() == Requirement.Kind.GIT
            || !path.startsWith(fence)
            || Contents.isLeftOut(Contents.name(fence.relativize(path))))) {
      throw new WritException(
          ErrorCode.DENIED,
          "A pack from Git or an archive can name only a URL, or a folder or archive among its own files.");
    }
    boolean isFile = wanted.kind() == Requirement.Kind.ARCHIVE;
    if (isFile ? !Files.isRegularFile(path) : !Files.isDirectory(path)) {
      throw new WritException(
          Packs.UNAVAILABLE,
          "There is no %s %s. A path is relative to the manifest that holds it."
              .formatted(isFile ? "file" : "folder", path));
    }
    return path;
  }

  private PackValue accept(PackValue pack, Requirement wanted) {
    if (!pack.name().equals(wanted.name())) {
      throw Contents.invalid("It calls itself '" + pack.name() + "'. Use that name under 'packs'.");
    } else if (options.locked() && !lock.holds(pack)) {
      throw lock.outOfDate(
          "It is now version %s with the digest %s.".formatted(pack.version(), pack.digest()));
    }
    for (PackVerifier verifier : options.verifiers()) {
      try {
        verifier.verifiedSigner(pack).ifPresent(signer -> signers.putIfAbsent(pack.name(), signer));
      } catch (Exception e) {
        if (e instanceof InterruptedException) {
          Thread.currentThread().interrupt();
        }
        throw new WritException(
            Packs.UNTRUSTED,
            "It is not trusted. " + Objects.requireNonNullElse(e.getMessage(), e.toString()),
            e);
      }
    }
    JsonObject signer = signers.get(pack.name());
    if (options.locked() && signer != null && !lock.signer(pack).equals(Optional.of(signer))) {
      throw LockFile.mismatch(
          "It is signed by %s, and the lock file %s names %s. Review the change, then read the manifest once with this verifier and without locked()."
              .formatted(
                  signer,
                  lock.file(),
                  lock.signer(pack).map(JsonValue::toString).orElse("no signer")));
    }
    return pack;
  }
}
