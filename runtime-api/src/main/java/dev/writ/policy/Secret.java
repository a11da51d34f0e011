package dev.writ.policy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;

/**
 * A reference to a secret, such as {@code {env: MODEL_KEY}}. Plans, inputs and digests hold the
 * reference. Only a tool's dispatch gets the value, which is then masked in everything recorded.
 *
 * <p>A grant must match the reference exactly, in the manifest and in the ceiling. A file is read
 * from the workspace. A file or a command's output may have 64 KiB. An empty secret counts as
 * missing, and a run whose inputs or manifest hold a secret's value is refused.
 *
 * <p>A value is also masked with any of its characters escaped for a URI or for JSON, across line
 * breaks, and anywhere inside standard or URL-safe Base64. There a character at each end may stay,
 * with up to four bits of the value.
 *
 * <p>Each line of a value is masked on its own too, if ordinary text is unlikely to hold it. That
 * takes 16 letters and digits. Eight are enough if the line has no space, or has a word of six with
 * a digit in it. PEM's markers and headings such as {@code [production]} are never masked on their
 * own.
 *
 * @param source the name of a secret source: {@code env}, {@code file}, {@code process} or a host's
 * @param name what to ask it for: text, or for a process the command as a list
 */
public record Secret(String source, JsonValue name) implements Json.Convertible {
  /** What stands in for a secret's value in results, errors and streams. */
  public static final String MASK = "[writ:masked]";

  /** Checks the form of the reference. */
  public Secret {
    List<JsonValue> words = name instanceof JsonArray command ? command.items() : List.of(name);
    if (words.isEmpty()
        || !words.stream().allMatch(JsonString.class::isInstance)
        || words.get(0).asText().isBlank()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A secret is named by text, or by a command as a list of texts.");
    }
  }

  /** An environment variable. It needs no grant unless a policy lists the allowed ones. */
  public static Secret env(String variable) {
    return new Secret("env", new JsonString(variable));
  }

  /**
   * The content of a file, without its last line end. A single line also loses its trailing spaces
   * and the blank lines around it. It needs the grant {@code file:PATH}.
   */
  public static Secret file(String path) {
    return new Secret("file", new JsonString(path));
  }

  /**
   * What a command prints, without its last line end. It needs the grant {@code process:NAME}.
   *
   * <p>The source comes with {@code LocalTools.secrets()}. The command runs in the workspace with
   * no shell and an empty environment, and has 30 seconds. Its output appears in no error.
   */
  public static Secret process(String... command) {
    return new Secret("process", Json.from(List.of(command)));
  }

  /**
   * Reads a reference as a manifest writes it.
   *
   * @throws WritException {@code invalid_input}, without repeating what may be a secret's value
   */
  public static Secret fromJson(JsonValue reference) {
    if (!(reference instanceof JsonObject object) || object.members().size() != 1) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Expected a reference to a secret, such as {env: NAME}. Its value does not belong in a manifest.");
    }
    Map.Entry<String, JsonValue> only = object.members().entrySet().iterator().next();
    return new Secret(only.getKey(), only.getValue());
  }

  /** The reference as a manifest writes it. */
  @Override
  public JsonObject toJson() {
    return Json.object().with(source, name);
  }

  /** The entry under a policy's {@code secrets} that grants it, such as {@code file:keys/model}. */
  @Override
  public String toString() {
    return source
        + ":"
        + (name instanceof JsonArray command ? command.items().get(0) : name).asText();
  }
}
