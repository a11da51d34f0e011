package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Field;
import dev.writ.json.JsonObject;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The {@code state} and {@code version} of a flow, and its {@code datasets} by id. */
public record Lifecycle(State state, Optional<String> version, Map<String, Dataset> datasets) {
  private static final Pattern HASH = Pattern.compile("sha256:[0-9a-f]{64}");
  private static final Pattern LINE = Pattern.compile("\\P{Cc}{1,1024}");

  /** Only a flow can be a draft or validated, and only a dataset experimental. */
  public enum State {
    DRAFT,
    VALIDATED,
    EXPERIMENTAL,
    FROZEN,
    DEPRECATED
  }

  /** A dataset as it is declared. */
  public record Dataset(String path, String version, State state, Optional<String> hash) {}

  static Lifecycle of(Stored manifest) {
    return new Lifecycle(
        manifest.choice("state", State.VALIDATED),
        manifest.findText("version"),
        manifest.each("datasets", entry -> dataset(new Stored(entry))));
  }

  private static Dataset dataset(Stored entry) {
    State state = entry.choice("state", State.EXPERIMENTAL);
    return new Dataset(entry.text("path"), entry.text("version"), state, entry.findText("hash"));
  }

  /** One of the {@link #datasets}. */
  public Dataset dataset(String id) {
    return requireNonNull(datasets.get(id), id);
  }

  /** Checks the state and the datasets, and adds them to the manifest's normal form. */
  static void read(Field manifest, NormalForm normal, Determinism.Level determinism) {
    Set<State> states = EnumSet.complementOf(EnumSet.of(State.EXPERIMENTAL));
    boolean frozen = normal.choice("state", State.VALIDATED, states) == State.FROZEN;
    if (frozen) {
      manifest.require("version");
    }
    boolean mustBeFixed = frozen || determinism == Determinism.Level.STRICT;
    Map<String, Field> entries = Compiler.named(manifest.section("datasets"));
    normal.unlessEmpty("datasets", PlanValue.mapValues(entries, entry -> read(entry, mustBeFixed)));
  }

  private static JsonObject read(Field entry, boolean mustBeFixed) {
    NormalForm normal = NormalForm.of(entry, "path", "version", "state", "hash");
    Set<State> states = EnumSet.of(State.EXPERIMENTAL, State.FROZEN, State.DEPRECATED);
    if (normal.choice("state", State.EXPERIMENTAL, states) != State.EXPERIMENTAL) {
      entry.require("hash");
    } else if (mustBeFixed) {
      entry.report(
          "A frozen or strict flow cannot use an experimental dataset. Give it 'state: frozen' and its hash.");
    }
    return normal
        .required("path", path -> path.text(LINE, "a path"))
        .required("version", version -> version.text(LINE, "one line of text"))
        .optional("hash", hash -> hash.text(HASH, "'sha256:' and 64 lower-case hexadecimal digits"))
        .toJson();
  }
}
