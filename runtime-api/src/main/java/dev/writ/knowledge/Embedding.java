package dev.writ.knowledge;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A text's vector, with the model that made it. Immutable. */
public final class Embedding {
  /** The most dimensions that a vector may have. */
  public static final int MAX_DIMENSIONS = 4096;

  private final Space space;
  private final float[] values;

  /**
   * Where a vector is from. Only vectors of one space can be compared.
   *
   * @param model the embedding model's id
   * @param dimensions the length of its vectors
   */
  public record Space(String model, int dimensions) {
    /** Checks both. */
    public Space {
      Require.name("An embedding model's id", model);
      Require.between(1, MAX_DIMENSIONS, "An embedding's dimensions", dimensions);
    }

    @Override
    public String toString() {
      return model + "/" + dimensions;
    }
  }

  private Embedding(String model, float[] values) {
    this.space = new Space(model, values.length);
    this.values = values;
    for (float value : values) {
      Require.that(Float.isFinite(value), "A vector may hold only finite 32-bit numbers.");
    }
  }

  /** A copy of the values, which must be finite. Their length as a vector does not matter. */
  public static Embedding of(String model, float[] values) {
    return new Embedding(model, values.clone());
  }

  /** Its model and dimensions. */
  public Space space() {
    return space;
  }

  /** A copy of its values. */
  public float[] values() {
    return values.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Embedding that
        && space.equals(that.space)
        && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return 31 * space.hashCode() + Arrays.hashCode(values);
  }
}
