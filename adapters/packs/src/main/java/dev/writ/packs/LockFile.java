package dev.writ.packs;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest's packs resolved to. It is a stored format: JSON with sorted names and one fact
 * on a line, holding nothing of the machine or the moment.
 *
 * @param packs the source, version and digest of each, and its signer if a verifier named one
 */
record LockFile(Path file, JsonObject packs) {
  private static final String SIGNER = "signer";
  private static final int FORMAT = 1;
  private static final int MAX_BYTES = 1 << 20;

  /** A missing file locks nothing. */
  static LockFile of(Path manifest) {
    Path file = manifest.resolveSibling(manifest.getFileName() + ".lock");
    if (!Files.exists(file)) {
      return new LockFile(file, JsonObject.EMPTY);
    }
    JsonValue format;
    try {
      JsonObject lock =
          Json.parse(TextFile.read(file, MAX_BYTES, ErrorCode.INVALID_INPUT)).asObject();
      format = lock.get("lock");
      if (format.asLong() == FORMAT) {
        lock.get("packs")
            .asObject()
            .members()
            .values()
            .forEach(entry -> entry.asObject().get("digest").asText());
        return new LockFile(file, lock.get("packs").asObject());
      }
    } catch (WritException e) {
      throw mismatch(
          "The lock file "
              + file
              + " cannot be read. Restore it, or delete it to lock anew. "
              + e.getMessage());
    }
    throw mismatch(
        "The lock file %s has format %s, and this version of Writ reads %s. Upgrade Writ."
            .formatted(file, format, FORMAT));
  }

  /** Whether it has this very pack, from this source. */
  boolean holds(PackValue pack) {
    return packs
        .find(pack.name())
        .map(entry -> entry.asObject().with(SIGNER, null))
        .equals(Optional.of(unsigned(pack)));
  }

  /** The signer on record for this very pack. */
  Optional<JsonValue> signer(PackValue pack) {
    return holds(pack) ? packs.get(pack.name()).asObject().find(SIGNER) : Optional.empty();
  }

  /**
   * A reader that checks no identities keeps the signer on record for as long as the pack is the
   * same.
   */
  JsonObject entry(PackValue pack, @Nullable JsonValue signer) {
    return unsigned(pack).with(SIGNER, signer == null ? signer(pack).orElse(null) : signer);
  }

  private static JsonObject unsigned(PackValue pack) {
    return pack.identity().with("source", pack.source());
  }

  /** The digest that this very source had when it was locked. */
  Optional<String> digest(Requirement wanted) {
    return packs
        .find(wanted.name())
        .map(JsonValue::asObject)
        .filter(entry -> entry.find("source").equals(Optional.of(wanted.source())))
        .map(entry -> entry.get("digest").asText());
  }

  WritException outOfDate(String difference) {
    return mismatch(
        Files.exists(file)
            ? "%s The lock file %s is out of date. Review the change, then lock the manifest anew, as 'writ lock' does."
                .formatted(difference, file)
            : "There is no lock file %s. Lock the manifest, as 'writ lock' does, and commit that file."
                .formatted(file));
  }

  void write(JsonObject resolved) {
    String text = layout(Json.object().with("lock", FORMAT).with("packs", resolved), "") + "\n";
    try {
      AtomicFile.replace(file, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
    } catch (IOException e) {
      throw mismatch(
          "The lock file " + file + " is out of date, and cannot be written: " + e + ".");
    }
  }

  private static String layout(JsonValue value, String indent) {
    if (!(value instanceof JsonObject object) || object.members().isEmpty()) {
      return value.toString();
    }
    String inner = indent + "  ";
    return object.members().entrySet().stream()
        .map(
            member ->
                inner + new JsonString(member.getKey()) + ": " + layout(member.getValue(), inner))
        .collect(Collectors.joining(",\n", "{\n", "\n" + indent + "}"));
  }

  static WritException mismatch(String message) {
    return new WritException(Packs.LOCK_MISMATCH, message);
  }
}
