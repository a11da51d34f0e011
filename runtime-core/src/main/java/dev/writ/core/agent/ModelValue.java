package dev.writ.core.agent;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.tool.Catalog;
import dev.writ.json.Json;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.tool.Component;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A model and the settings that Writ applies to it. It becomes a tool once the prices are known.
 *
 * @param options the provider's name and its own settings; empty for a client of the host's
 */
record ModelValue(
    String name, ModelClient client, int window, boolean doubts, Duration limit, JsonObject options)
    implements Model {
  static final List<String> KEYS = List.of("provider", "contextWindow", "onLostReply", "timeout");

  private static final int WINDOW = 128_000;
  private static final Duration LIMIT = Duration.ofMinutes(10);

  ModelValue {
    Catalog.checkName(name);
    requireNonNull(client, "client");
    requireNonNull(limit, "timeout");
    AgentValue.atLeast(1, "contextWindow", window);
  }

  static ModelValue of(String name, ModelClient client) {
    return new ModelValue(name, client, WINDOW, false, LIMIT, JsonObject.EMPTY);
  }

  /** Reads a {@code models} entry. Empty if it has a problem, which is reported. */
  static Optional<ModelValue> read(String name, ModelProvider provider, Field entry) {
    Map<String, JsonValue> members = new HashMap<>();
    entry.members().forEach((key, setting) -> members.put(key, setting.value()));
    members.keySet().removeAll(KEYS);
    JsonObject settings = JsonObject.of(members);
    int window =
        entry.find("contextWindow", tokens -> tokens.whole(1, Integer.MAX_VALUE)).orElse(WINDOW);
    Optional<String> onLostReply =
        entry.find("onLostReply", choice -> choice.oneOf("choice", Set.of("resend", "doubt")));
    boolean doubts = onLostReply.equals(Optional.of("doubt"));
    Duration limit = entry.find("timeout", Durations::read).orElse(LIMIT);
    if (!ProvidedTools.fits(entry, settings, provider.settingsSchema(), KEYS, provider.name())) {
      return Optional.empty();
    }
    JsonObject options = settings.with("provider", provider.name());
    return entry.attempt(
        () -> new ModelValue(name, provider.configure(settings), window, doubts, limit, options));
  }

  /** A checked {@code models} entry with Writ's own defaults filled in. */
  static JsonObject withDefaults(JsonObject entry) {
    return entry
        .with("contextWindow", entry.find("contextWindow").orElse(Json.from(WINDOW)))
        .with("onLostReply", entry.find("onLostReply").orElse(Json.from("resend")))
        .with(
            "timeout",
            Durations.format(entry.find("timeout").map(JsonValue::asDuration).orElse(LIMIT)));
  }

  /**
   * What a plan records of this model. A provider's setting that could hold text is recorded by its
   * digest, because Java code may have put a key there.
   */
  JsonObject recorded() {
    Map<String, JsonValue> recorded = new HashMap<>(options.members());
    recorded.replaceAll(
        (key, value) ->
            key.equals("provider") || value instanceof JsonNumber || value instanceof JsonBoolean
                ? value
                : Json.from(value.digest()));
    return JsonObject.of(recorded)
        .with("contextWindow", window)
        .with("timeout", Durations.format(limit));
  }

  String toolName() {
    return "model:" + name;
  }

  @Override
  public Model contextWindow(int tokens) {
    return new ModelValue(name, client, tokens, doubts, limit, options);
  }

  @Override
  public Model doubtLostReplies() {
    return new ModelValue(name, client, window, true, limit, options);
  }

  @Override
  public Model timeout(Duration timeout) {
    return new ModelValue(name, client, window, doubts, timeout, options);
  }

  @Override
  public void addTo(Component.Registry registry) {
    registry.provide(Model.class, this);
    registry.onClose(client::release);
  }

  @Override
  public String toString() {
    return toolName();
  }
}
