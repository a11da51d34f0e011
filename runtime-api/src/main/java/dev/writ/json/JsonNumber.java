package dev.writ.json;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.math.BigDecimal;

/**
 * An exact decimal. <b>The value is kept and the scale is not</b>: {@code 50.00} becomes {@code
 * 50}.
 *
 * @param value with at most 1,000 digits, and a decimal exponent between -1,000 and 1,000
 */
public record JsonNumber(BigDecimal value) implements JsonValue {
  private static final int MAX_DIGITS = 1000;

  /** Drops trailing zeros after the point, and refuses a number outside the range. */
  public JsonNumber {
    if (value.signum() != 0
        && (value.precision() > MAX_DIGITS
            || Math.abs((long) value.precision() - value.scale()) > MAX_DIGITS)) {
      throw new WritException(
          ErrorCode.INVALID_JSON,
          "A number may have 1,000 digits and an exponent up to 1,000. Write this one as a string.");
    }
    value = value.stripTrailingZeros();
    value = value.scale() < 0 ? value.setScale(0) : value;
  }

  @Override
  public String type() {
    return "number";
  }

  @Override
  public long byteSize() {
    return toString().length();
  }

  @Override
  public String toString() {
    return Canonical.number(value);
  }
}
