package dev.writ.core.json;

import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;

/** Implements the factories of {@link Json}. */
public final class JsonProvider implements Core.Values {
  /** For the service loader. */
  public JsonProvider() {}

  @Override
  public JsonValue parse(String text) {
    return JsonText.parse(text);
  }

  @Override
  public JsonValue encode(Object value) {
    return Binding.encode(value);
  }

  @Override
  public <T> T decode(JsonValue value, Class<T> type) {
    return Binding.decode(value, type);
  }

  @Override
  public JsonValue schema(Class<?> type) {
    return TypeSchemas.of(type);
  }

  @Override
  public String text(byte[] bytes) {
    return Encodings.decode(bytes);
  }
}
