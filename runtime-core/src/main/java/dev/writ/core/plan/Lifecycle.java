package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The {@code state} of a flow, and its {@code datasets} with theirs. */
public final class Lifecycle {
  public static final String DRAFT = "draft";
  public static final String FROZEN = "frozen";
  public static final String DEPRECATED = "deprecated";

  private static final Pattern HASH = Pattern.compile("sha256:[0-9a-f]{64}");
  private static final Pattern LINE = Pattern.compile("\\P{Cc}{1,1024}");

  private Lifecycle() {}

  /** Checks the two keys, and gives them in normal form. */
  static JsonObject read(Field manifest) {
    Optional<String> state =
        manifest
            .find("state")
            .flatMap(field -> Compiler.choice(field, "validated", DRAFT, FROZEN, DEPRECATED));
    boolean frozen = state.equals(Optional.of(FROZEN));
    if (frozen) {
      manifest.require("version");
    }
    boolean strict =
        manifest.get("determinism", JsonNull.NULL).value().equals(Json.from(Determinism.STRICT));
    Map<String, JsonObject> datasets =
        PlanValue.mapValues(
            Compiler.named(manifest.get("datasets", JsonObject.EMPTY)),
            entry -> dataset(entry, frozen || strict));
    return Json.object()
        .with("state", state.orElse(null))
        .with("datasets", datasets.isEmpty() ? null : datasets);
  }

  private static JsonObject dataset(Field entry, boolean mustBeFixed) {
    entry.allow(List.of("path", "version", "state", "hash"));
    Optional<String> state =
        entry
            .find("state")
            .flatMap(field -> Compiler.choice(field, "experimental", FROZEN, DEPRECATED));
    if (mustBeFixed && state.isEmpty()) {
      entry.report(
          "A frozen or strict flow cannot use an experimental dataset. Give it 'state: frozen' and its hash.");
    }
    Optional<Field> hash = state.isPresent() ? entry.require("hash") : entry.find("hash");
    return Json.object()
        .with("path", entry.require("path").flatMap(path -> path.text(LINE, "a path")).orElse(null))
        .with(
            "version",
            entry
                .require("version")
                .flatMap(version -> version.text(LINE, "one line of text"))
                .orElse(null))
        .with("state", state.orElse(null))
        .with(
            "hash",
            hash.flatMap(text -> text.text(HASH, "'sha256:' and 64 lower-case hexadecimal digits"))
                .orElse(null));
  }

  /** Whether a manifest or a dataset, in normal form, is in that state. */
  public static boolean is(String state, JsonValue declared) {
    return declared.asObject().find("state").equals(Optional.of(Json.from(state)));
  }
}
