package dev.writ.retrieval;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Vectors as JSON and as bytes. */
final class Vectors {
  private Vectors() {}

  static JsonValue toJson(float[] vector) {
    return Json.from(toNumbers(vector));
  }

  static List<BigDecimal> toNumbers(float[] vector) {
    List<BigDecimal> numbers = new ArrayList<>();
    for (float value : vector) {
      if (!Float.isFinite(value)) {
        throw Settings.invalid("A vector may hold only finite numbers.");
      }
      numbers.add(new BigDecimal(Float.toString(value)));
    }
    return numbers;
  }

  static Embedding fromJson(Embedding.Space space, JsonValue vector) {
    List<JsonValue> numbers = vector.asList();
    if (numbers.size() != space.dimensions()) {
      throw Contract.broken(
          "Expected a vector of %s, and found one with %s dimensions.", space, numbers.size());
    }
    float[] values = new float[numbers.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = numbers.get(i).asNumber().floatValue();
    }
    return Embedding.of(space.model(), values);
  }

  static byte[] toBytes(float[] vector) {
    ByteBuffer bytes = ByteBuffer.allocate(vector.length * Float.BYTES);
    bytes.asFloatBuffer().put(vector);
    return bytes.array();
  }

  /** The vector in all that remains of the buffer. */
  static Embedding fromBytes(String model, ByteBuffer bytes) {
    float[] values = new float[bytes.remaining() / Float.BYTES];
    bytes.asFloatBuffer().get(values);
    return Embedding.of(model, values);
  }

  /**
   * Scaled to length 1, so that a dot product is a cosine. Empty for the zero vector, which has no
   * direction.
   */
  static Optional<float[]> unit(Embedding embedding) {
    float[] values = embedding.values();
    double squares = 0;
    for (float value : values) {
      squares += (double) value * value;
    }
    double length = Math.sqrt(squares);
    if (length == 0) {
      return Optional.empty();
    }
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) (values[i] / length);
    }
    return Optional.of(values);
  }
}
