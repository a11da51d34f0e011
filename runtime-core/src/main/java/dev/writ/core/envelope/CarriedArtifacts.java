package dev.writ.core.envelope;

import static java.util.Objects.requireNonNull;

import dev.writ.core.store.HashingStream;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The artifacts in an envelope, each as one or more lines of Base64. It is filled once, and then
 * only read.
 */
public final class CarriedArtifacts {
  private static final int MAX_BYTES = 256 << 20;
  private static final int LINE_BYTES = 48 << 10;

  private final Map<String, ByteArrayOutputStream> contents = new LinkedHashMap<>();
  private int room = MAX_BYTES;

  /** Adds an artifact whole. */
  public void add(String digest, InputStream content) throws IOException {
    append(digest, content.readNBytes(room + 1));
  }

  /** Adds the bytes of a line, if it is an artifact's. */
  boolean read(JsonObject line) {
    if (line.find("artifact").isEmpty()) {
      return false;
    }
    append(line.get("artifact").asText(), Base64.getDecoder().decode(line.get("base64").asText()));
    return true;
  }

  private void append(String digest, byte[] bytes) {
    room -= bytes.length;
    if (room < 0) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "An envelope can hold 256 MiB of artifacts, and these are more. Export it without them, and each artifact by itself.");
    }
    contents
        .computeIfAbsent(digest, first -> new ByteArrayOutputStream(bytes.length))
        .writeBytes(bytes);
  }

  /** Throws unless each has the digest that it is filed under. */
  void verify() throws IOException {
    for (String digest : contents.keySet()) {
      HashingStream bytes = new HashingStream(open(digest));
      bytes.transferTo(OutputStream.nullOutputStream());
      if (!bytes.digest().equals(digest)) {
        throw new WritException(
            ErrorCode.INVALID_ENVELOPE,
            "The bytes of the artifact " + digest + " were changed, or some were removed.");
      }
    }
  }

  /** Opens one, or throws {@code not_found}. */
  public InputStream open(String digest) {
    ByteArrayOutputStream content = contents.get(digest);
    if (content == null) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "The envelope does not hold the artifact %s. Export it with its artifacts."
              .formatted(digest));
    }
    return new ByteArrayInputStream(content.toByteArray());
  }

  Iterable<String> digests() {
    return contents.keySet();
  }

  /** The lines of one. An empty artifact has a line too. */
  List<JsonObject> lines(String digest) {
    byte[] bytes = requireNonNull(contents.get(digest)).toByteArray();
    return IntStream.iterate(0, at -> at == 0 || at < bytes.length, at -> at + LINE_BYTES)
        .mapToObj(at -> Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + LINE_BYTES)))
        .map(
            piece ->
                Json.object()
                    .with("artifact", digest)
                    .with("base64", Base64.getEncoder().encodeToString(piece)))
        .toList();
  }
}
