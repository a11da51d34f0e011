package dev.writ.core.agent;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.tool.Catalog;
import dev.writ.error.WritException;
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
 */
record ModelValue(String name, ModelClient client, int window, boolean doubts, Duration limit)
    implements Model {
  static final List<String> KEYS = List.of("provider", "contextWindow", "onLostReply", "timeout");

  static ModelValue of(String name, ModelClient client) {
    return new ModelValue(
        Catalog.checkName(name),
        requireNonNull(client, "client"),
        128_000,
        false,
        Duration.ofMinutes(10));
  }

  /** Reads a {@code models} entry. Empty if it has a problem, which is reported. */
  static Optional<ModelValue> read(String name, ModelProvider provider, Field entry) {
    Map<String, JsonValue> settings = new HashMap<>();
    entry.members().forEach((key, setting) -> settings.put(key, setting.value()));
    settings.keySet().removeAll(KEYS);

    Optional<Integer> window =
        entry.find("contextWindow").flatMap(tokens -> tokens.whole(1, Integer.MAX_VALUE));
    Optional<String> onLostReply =
        entry
            .find("onLostReply")
            .flatMap(choice -> choice.oneOf("choice", Set.of("resend", "doubt")));
    Optional<Duration> timeout = entry.find("timeout").flatMap(Durations::read);
    if (!ProvidedTools.fits(
        entry, JsonObject.of(settings), provider.settingsSchema(), KEYS, provider.name())) {
      return Optional.empty();
    }
    try {
      ModelValue model = of(name, provider.configure(JsonObject.of(settings)));
      return Optional.of(
          new ModelValue(
              name,
              model.client,
              window.orElse(model.window),
              onLostReply.equals(Optional.of("doubt")),
              timeout.orElse(model.limit)));
    } catch (WritException e) {
      entry.report(e.failure().message());
      return Optional.empty();
    }
  }

  String toolName() {
    return "model:" + name;
  }

  @Override
  public Model contextWindow(int tokens) {
    return new ModelValue(
        name, client, AgentValue.atLeast(1, "contextWindow", tokens), doubts, limit);
  }

  @Override
  public Model doubtLostReplies() {
    return new ModelValue(name, client, window, true, limit);
  }

  @Override
  public Model timeout(Duration timeout) {
    return new ModelValue(name, client, window, doubts, requireNonNull(timeout, "timeout"));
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
