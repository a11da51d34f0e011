package dev.writ.models;

import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.model.Model;
import dev.writ.policy.Secret;
import java.nio.file.Path;
import java.util.Locale;

/**
 * The settings that every provider takes. A builder is immutable, so one can be the base of several
 * models.
 *
 * @param <B> the provider's own builder
 */
public abstract class ModelBuilder<B extends ModelBuilder<B>> {
  final JsonObject settings;

  ModelBuilder(JsonObject settings) {
    this.settings = settings;
  }

  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  /** A copy with one more setting. */
  abstract B with(String name, Object value);

  /**
   * The model, under the name that plans and journals show.
   *
   * @throws WritException {@code invalid_input} if a setting is out of range or in conflict with
   *     another
   */
  public abstract Model build(String name);

  /** The server, with no user, query or fragment. */
  public B baseUrl(String value) {
    return with("baseUrl", value);
  }

  /** The key, which is read at each call and sent in a header only. */
  public B apiKey(Secret reference) {
    return with("apiKey", reference);
  }

  /** Whether the reply is streamed, and its text reported as progress. By default it is not. */
  public B stream(boolean on) {
    return with("stream", on);
  }

  /** Whether the provider's strict schemas are used where a schema fits. By default they are. */
  public B strict(boolean on) {
    return with("strict", on);
  }

  /** A PEM file to trust as well, relative to the workspace. */
  public B caCertificate(Path file) {
    return with("caCertificate", file.toString());
  }

  /**
   * How often a request is sent again before its call fails, from 0 to 10. By default an outage is
   * waited out.
   */
  public B maxRetries(int value) {
    return with("maxRetries", value);
  }

  /**
   * Whether a 503 with the provider's own error proves that nothing was billed. By default it does.
   */
  public B retryOn503(boolean on) {
    return with("retryOn503", on);
  }

  /** From 0 to 2, or to 1 at Anthropic. */
  public B temperature(double value) {
    return with("temperature", value);
  }

  /** From 0 to 1. */
  public B topP(double value) {
    return with("topP", value);
  }

  /** How much the model reasons. */
  public B reasoningEffort(ReasoningEffort value) {
    return with("reasoningEffort", word(value));
  }
}
