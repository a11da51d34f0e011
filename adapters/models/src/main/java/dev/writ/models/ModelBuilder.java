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
 * <p>In a manifest, a setting has its method's name, and an enum's constant is written in lower
 * case.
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

  /**
   * The key, which is read at each call and sent in a header only. The provider's own server
   * requires one.
   */
  public B apiKey(Secret reference) {
    return with("apiKey", reference);
  }

  /**
   * Whether the reply is streamed, and its text reported as progress. By default it is not.
   *
   * <p>A reply or event over the payload limit, or a stream over eight times that, fails with
   * {@code limit_exceeded}.
   */
  public B stream(boolean on) {
    return with("stream", on);
  }

  /**
   * Whether the provider's strict schemas are used where a schema fits. By default they are.
   *
   * <p>No provider is strict for {@code oneOf}, {@code allOf}, {@code not}, conditions or a value
   * of any type.
   *
   * <ul>
   *   <li>OpenAI and Azure are strict for tools and output, but not for open objects or optional
   *       properties.
   *   <li>Anthropic is strict for tools and output, but not for open objects or recursion, nor
   *       beyond 20 schemas, 24 optional properties or 16 unions.
   *   <li>Gemini is strict for output, but not for recursion, nor for Gemini 1 and 2 with tools.
   * </ul>
   *
   * <p>At Anthropic and Gemini, an output schema that does not fit goes into the system prompt. If
   * a provider refuses a strict schema, the request goes again at once without strict mode, and so
   * do later requests with those schemas. Properties are listed in the order of {@code required},
   * which is a record's declared order.
   */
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
