package dev.writ.model;

import dev.writ.error.WritException;
import dev.writ.json.JsonObject;

/** The provider SPI: makes clients for one wire protocol from a manifest's {@code models} entry. */
public interface ModelProvider {
  /** The value of {@code provider} that selects it, such as {@code openai-chat}. */
  String name();

  /**
   * Every setting that it takes, with a JSON Schema for each. Writ refuses any other, and keeps
   * {@code provider}, {@code contextWindow}, {@code onLostReply} and {@code timeout} for itself.
   */
  JsonObject settingsSchema();

  /**
   * A client for settings that fit the schema. This does no I/O and reads no secret.
   *
   * @throws WritException if settings conflict, or one cannot be honoured. None may be ignored.
   */
  ModelClient configure(JsonObject settings);
}
