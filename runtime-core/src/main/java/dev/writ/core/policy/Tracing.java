package dev.writ.core.policy;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.core.json.JsonValues;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a tool's own code says about trust.
 *
 * @param traced the paths of its arguments that must be in a set
 * @param vouched the paths of its result that join one
 */
public record Tracing(List<Marked> traced, List<Marked> vouched) {
  public static final Tracing NONE = new Tracing(List.of(), List.of());

  /** A path, and the name of a set. */
  public record Marked(ValuePath path, String set) {

    /**
     * Checks both.
     *
     * @throws WritException {@code invalid_use}
     */
    public static Marked of(String path, String root, String set) {
      if (!TrustReader.NAME.matcher(set).matches()) {
        throw misuse(
            "The name of a trust set has up to 128 ASCII letters, digits, _ . and -, unlike '%s'.",
            set);
      }
      return new Marked(
          ValuePath.parse(path, root)
              .orElseThrow(
                  () -> misuse("Expected a path such as %s.items.*.id, found '%s'.", root, path)),
          set);
    }
  }

  public Tracing plus(Tracing other) {
    return equals(other)
        ? this
        : new Tracing(
            Stream.concat(traced.stream(), other.traced.stream()).distinct().toList(),
            Stream.concat(vouched.stream(), other.vouched.stream()).distinct().toList());
  }

  /** The stored form, which is null if it says nothing. */
  public @Nullable JsonObject toJson() {
    return equals(NONE)
        ? null
        : Json.object().with("traced", write(traced)).with("vouched", write(vouched));
  }

  private static List<List<String>> write(List<Marked> all) {
    return all.stream().map(one -> List.of(one.path().toString(), one.set())).toList();
  }

  public static Tracing fromJson(JsonObject json) {
    return new Tracing(read(json, "traced"), read(json, "vouched"));
  }

  private static List<Marked> read(JsonObject json, String key) {
    return JsonValues.items(json, key).stream()
        .map(JsonValue::asList)
        .map(pair -> new Marked(ValuePath.of(pair.get(0).asText()), pair.get(1).asText()))
        .toList();
  }
}
