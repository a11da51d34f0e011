package dev.writ.core.plan;

import static dev.writ.core.document.Errors.invalidManifest;
import static dev.writ.core.document.Errors.misuse;

import dev.writ.core.document.Document;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.tool.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A manifest that has not been compiled. Thread-safe. */
public final class FlowValue implements Flow {
  private final Document document;
  private final @Nullable Path file;
  private final Map<String, FlowValue> parts;
  private final Map<String, Pack> packs;
  private final List<Step<?>> code;

  /** The files of the folder by their paths in it, if they are not to be read from the disk. */
  private final @Nullable Map<String, byte[]> copy;

  /** An included pack, and what the plan records about it. */
  record Pack(FlowValue flow, JsonValue identity) {}

  /** Each file is read once, so that one flow always gives one plan. */
  private final Map<Path, Document> included = new ConcurrentHashMap<>();

  FlowValue(Document document, @Nullable Path file) {
    this(document, file, Map.of(), Map.of(), null, List.of());
  }

  /** The parts are the sub-flows that a builder was given. They keep their places and files. */
  FlowValue(
      Document document,
      @Nullable Path file,
      Map<String, FlowValue> parts,
      Map<String, Pack> packs,
      @Nullable Map<String, byte[]> copy,
      List<Step<?>> code) {
    this.code = List.copyOf(code);
    this.copy = copy;
    this.packs = Map.copyOf(packs);
    this.document = document;
    this.file = file;
    this.parts = Map.copyOf(parts);
  }

  static FlowValue ofCopy(Path file, Limits limits, Map<String, byte[]> folder) {
    Map<String, byte[]> copy = PlanValue.mapValues(folder, byte[]::clone);
    Document document = copied(copy, String.valueOf(file.getFileName()), file, limits);
    return new FlowValue(document, file, Map.of(), Map.of(), copy, List.of());
  }

  private static Document copied(Map<String, byte[]> copy, String name, Path file, Limits limits) {
    byte[] bytes = copy.get(name);
    if (bytes == null) {
      throw missing(file);
    }
    return Document.read(file, bytes, ErrorCode.INVALID_MANIFEST, limits);
  }

  private static WritException missing(Path file) {
    return invalidManifest(
        "There is no file %s. A path is relative to the file that holds it.", file);
  }

  /** The absolute folder of the file, if the manifest came from one. */
  public Optional<Path> folder() {
    return file().map(path -> path.toAbsolutePath().normalize().getParent());
  }

  @Override
  public Flow including(String name, Flow pack, JsonValue identity) {
    Map<String, Pack> more = new HashMap<>(packs);
    if (more.putIfAbsent(name, new Pack((FlowValue) pack, identity)) != null) {
      throw misuse("The flow already includes a pack named %s.", name);
    }
    return new FlowValue(document, file, parts, more, copy, code);
  }

  @Override
  public FlowValue byName() {
    return new FlowValue(
        document,
        file,
        PlanValue.mapValues(parts, FlowValue::byName),
        PlanValue.mapValues(packs, pack -> new Pack(pack.flow().byName(), pack.identity())),
        copy,
        List.of());
  }

  /** The agents that this flow and those inside it were made from, as steps. */
  public Stream<Step<?>> code() {
    return Stream.concat(
        code.stream(),
        Stream.concat(parts.values().stream(), packs.values().stream().map(Pack::flow))
            .flatMap(FlowValue::code));
  }

  /** Whether this very flow, and not one inside it, was made from that agent. */
  public boolean isMadeFrom(Step<?> agent) {
    return code.contains(agent);
  }

  /**
   * Is equal for two flows that were built alike in Java, as each start of an agent builds its own.
   */
  public Object identity() {
    return document.isBuilt() && packs.isEmpty()
        ? List.of(toJson(), PlanValue.mapValues(parts, FlowValue::identity), code)
        : this;
  }

  Map<String, Pack> packs() {
    return packs;
  }

  Optional<Path> file() {
    return Optional.ofNullable(file);
  }

  Document document() {
    return document;
  }

  Map<String, FlowValue> parts() {
    return parts;
  }

  /**
   * A file inside this manifest's folder, as it was when it was first read.
   *
   * @throws WritException if it is elsewhere, or cannot be read within the limits
   */
  Document include(Path other, Limits limits) {
    Document found = included.computeIfAbsent(other, unused -> read(other, limits));
    found.checkLimits(limits);
    return found;
  }

  private Document read(Path other, Limits limits) {
    Path folder = folder().orElseThrow();
    if (copy != null) {
      String name = folder.relativize(other.toAbsolutePath().normalize()).toString();
      return copied(copy, name.replace(folder.getFileSystem().getSeparator(), "/"), other, limits);
    }
    try {
      // The first test keeps a manifest from learning which files exist elsewhere.
      if (!other.toAbsolutePath().normalize().startsWith(folder)
          || (Files.exists(other) && !other.toRealPath().startsWith(folder.toRealPath()))) {
        throw invalidManifest(
            "The file %s is outside the root manifest's folder. Move it inside.", other);
      }
    } catch (IOException e) {
      throw invalidManifest("The file %s cannot be read: %s.", other, e);
    }
    if (!Files.isRegularFile(other)) {
      throw missing(other);
    }
    return Document.read(other, ErrorCode.INVALID_MANIFEST, limits);
  }

  @Override
  public JsonValue toJson() {
    return document.value();
  }
}
