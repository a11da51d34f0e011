package dev.writ.core.agent;

import static dev.writ.core.document.Errors.misuse;
import static dev.writ.core.json.JsonValues.section;
import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model and the settings that Writ applies to it. It becomes a tool once the prices are known.
 *
 * @param provider what made the client; null for a client of the host's
 * @param options the provider's name and its own settings, and {@code maxRetries}
 */
record ModelValue(
    String name,
    ModelClient client,
    int window,
    boolean doubts,
    Duration limit,
    @Nullable ModelProvider provider,
    JsonObject options)
    implements Model {
  static final List<String> KEYS = List.of("provider", "contextWindow", "onLostReply", "timeout");

  private static final String MAX_RETRIES = "maxRetries";
  private static final int MOST_RETRIES = 10;
  private static final int WINDOW = 128_000;
  private static final Duration LIMIT = Duration.ofMinutes(10);

  ModelValue {
    Catalog.checkName(name);
    requireNonNull(client, "client");
    requireNonNull(limit, "timeout");
    AgentValue.atLeast(1, "contextWindow", window);
  }

  static ModelValue of(String name, ModelClient client) {
    return new ModelValue(name, client, WINDOW, false, LIMIT, null, JsonObject.EMPTY);
  }

  /** The host's models: the previous ones, and then the others as they were added. */
  static Stream<ModelValue> allIn(Catalog host) {
    return host.all(Model.class).stream().map(ModelValue.class::cast);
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
        () ->
            new ModelValue(
                name, provider.configure(settings), window, doubts, limit, provider, options));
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
    recorded.replaceAll(ModelValue::recordedForm);
    return JsonObject.of(recorded)
        .with("contextWindow", window)
        .with("timeout", Durations.format(limit));
  }

  private static JsonValue recordedForm(String key, JsonValue value) {
    return key.equals("provider") || value instanceof JsonNumber || value instanceof JsonBoolean
        ? value
        : Json.from(value.digest());
  }

  /** Whether a provider would be asked the same as by the model with this id and this record. */
  boolean is(String id, Optional<JsonObject> record) {
    return client.model().equals(id)
        && record.map(then -> optionsIn(then).equals(optionsIn(recorded()))).orElse(true);
  }

  private static JsonObject optionsIn(JsonObject record) {
    return record.with("contextWindow", null).with("timeout", null);
  }

  /**
   * The model with this id and this record, made again by this one's provider. A text is recorded
   * only as a digest, so it must be the id, one of the provider's choices, or still set today.
   */
  Optional<ModelValue> configuredAs(String id, JsonObject record) {
    if (provider == null || !record.find("provider").equals(options.find("provider"))) {
      return Optional.empty();
    }
    JsonObject known = section(provider.settingsSchema(), "properties");
    Map<String, JsonValue> settings = new HashMap<>();
    for (Map.Entry<String, JsonValue> then : optionsIn(record).members().entrySet()) {
      String key = then.getKey();
      List<JsonValue> candidates = new ArrayList<>(List.of(then.getValue(), Json.from(id)));
      options.find(key).ifPresent(candidates::add);
      if (known.members().get(key) instanceof JsonObject schema) {
        schema.find("enum").ifPresent(choices -> candidates.addAll(choices.asList()));
      }
      candidates.stream()
          .filter(value -> recordedForm(key, value).equals(then.getValue()))
          .findFirst()
          .ifPresent(value -> settings.put(key, value));
    }
    if (settings.size() < optionsIn(record).members().size()) {
      return Optional.empty();
    }
    JsonObject found = JsonObject.of(settings);
    try {
      ModelClient made = provider.configure(found.with("provider", null));
      return Optional.of(new ModelValue(name, made, window, doubts, limit, provider, found));
    } catch (WritException e) {
      // The provider no longer takes those settings.
      return Optional.empty();
    }
  }

  /** This model with what a run's recorded calls depend on. A timeout is always today's. */
  ModelValue pinnedTo(Signature pinned, Optional<JsonObject> record) {
    int tokens = record.map(then -> then.get("contextWindow").asNumber().intValue()).orElse(window);
    boolean once = pinned.kind() == EffectKind.ONCE;
    return new ModelValue(name, client, tokens, once, limit, provider, options);
  }

  String toolName() {
    return Signature.MODEL + name;
  }

  /** Two clients that one kind of provider made from the same settings are the same model. */
  private List<Object> identity() {
    return List.of(
        name, provider == null ? client : provider.getClass(), window, doubts, limit, options);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ModelValue that && identity().equals(that.identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  @Override
  public Model contextWindow(int tokens) {
    return new ModelValue(name, client, tokens, doubts, limit, provider, options);
  }

  @Override
  public Model doubtLostReplies() {
    return new ModelValue(name, client, window, true, limit, provider, options);
  }

  @Override
  public Model maxRetries(int retries) {
    if (retries < 0 || retries > MOST_RETRIES) {
      throw misuse(
          "The maxRetries of %s must be from 0 to %s, not %s.", this, MOST_RETRIES, retries);
    }
    return new ModelValue(
        name, client, window, doubts, limit, provider, options.with(MAX_RETRIES, retries));
  }

  /** Empty if the model waits out an outage. */
  Optional<Integer> maxDispatches() {
    return options
        .find(MAX_RETRIES)
        .filter(JsonNumber.class::isInstance)
        .map(retries -> Math.max(0, retries.asNumber().intValue()) + 1);
  }

  @Override
  public Model timeout(Duration timeout) {
    return new ModelValue(name, client, window, doubts, timeout, provider, options);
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

  /** What a flow must grant for these models to be called. */
  static Policy grantsOf(Stream<ModelValue> models) {
    Policy.Builder grants = Policy.builder();
    for (ModelValue model : models.distinct().toList()) {
      model.client().grants().entrySet().stream()
          .sorted(Comparator.comparing(grant -> grant.getKey().name()))
          .forEach(grant -> grants.grant(grant.getKey(), grant.getValue().toArray(String[]::new)));
      model.client().secrets().stream()
          .filter(secret -> !secret.source().equals("env"))
          .forEach(secret -> grants.grant(Grant.SECRETS, secret.toString()));
    }
    return grants.build();
  }
}
