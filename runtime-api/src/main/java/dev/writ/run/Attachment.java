package dev.writ.run;

import static java.util.Objects.requireNonNullElse;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Digests;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A file in a prompt, a message or a tool's result. Its bytes are an artifact, and the journal has
 * only this reference. Get one from {@code Runs.attach} or {@code ToolCall.attach}, and put it
 * anywhere in the value.
 *
 * <p>A model is shown a picture or a PDF file with every request, until compaction replaces its
 * message. The files of one request may have 24 MB together, and a provider may allow less. A
 * prompt whose own files do not fit fails. Any other file that has no room is left out, and the
 * model is told so. Until the provider has counted, a file counts as 2,000 tokens and one more for
 * every 200 bytes.
 *
 * @param artifact the digest of the bytes
 * @param name what the model is told that the file is called
 * @param mediaType such as {@code image/png}. It is kept in lower case and without parameters.
 * @param size the length in bytes
 */
public record Attachment(String artifact, String name, String mediaType, long size) {
  private static final Pattern MEDIA_TYPE = Pattern.compile("[a-z0-9.+_-]+/[a-z0-9.+_-]+");
  private static final Set<String> PICTURES =
      Set.of("image/png", "image/jpeg", "image/gif", "image/webp");

  /** Throws {@code invalid_input} unless the digest and the media type are well formed. */
  public Attachment {
    mediaType = requireNonNullElse(mediaType, "").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    mediaType = mediaType.equals("image/jpg") ? "image/jpeg" : mediaType;
    if (!Digests.PATTERN.matcher(artifact).matches()
        || !MEDIA_TYPE.matcher(mediaType).matches()
        || size < 0) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The attachment '%s' needs an artifact's digest, a size, and a media type such as image/png or application/pdf."
              .formatted(name));
    }
  }

  /** The attachments anywhere in a value, each once. */
  public static List<Attachment> in(JsonValue value) {
    return within(value).distinct().toList();
  }

  private static Stream<Attachment> within(JsonValue value) {
    if (value instanceof JsonArray list) {
      return list.items().stream().flatMap(Attachment::within);
    } else if (value instanceof JsonObject object) {
      return object.members().get("artifact") instanceof JsonString artifact
              && object.members().get("name") instanceof JsonString name
              && object.members().get("mediaType") instanceof JsonString type
              && object.members().get("size") instanceof JsonNumber size
              && Digests.PATTERN.matcher(artifact.value()).matches()
              && MEDIA_TYPE.matcher(type.value()).matches()
              && size.value().longValue() >= 0
          ? Stream.of(
              new Attachment(
                  artifact.value(), name.value(), type.value(), size.value().longValue()))
          : object.members().values().stream().flatMap(Attachment::within);
    }
    return Stream.empty();
  }

  /** The reference as it stands in a value. */
  public JsonObject toJson() {
    return Json.object()
        .with("artifact", artifact)
        .with("name", name)
        .with("mediaType", mediaType)
        .with("size", size);
  }

  /** Whether it is a PNG, JPEG, GIF or WebP picture, which a model can be shown. */
  public boolean showsPicture() {
    return PICTURES.contains(mediaType);
  }

  /** Whether it is a PDF file, which a model can be shown too. */
  public boolean showsPdf() {
    return mediaType.equals("application/pdf");
  }
}
