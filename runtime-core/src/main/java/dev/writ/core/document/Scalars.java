package dev.writ.core.document;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import java.util.regex.Pattern;

/** The values of unquoted scalars, by YAML 1.2's core schema, of which JSON's are a subset. */
final class Scalars {
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final Set<String> BOOLEANS =
      Set.of("true", "True", "TRUE", "false", "False", "FALSE");
  private static final Pattern NUMBER =
      Pattern.compile(
          "[-+]?(\\.\\d++|\\d++(\\.\\d*+)?)([eE][-+]?\\d++)?|0o[0-7]++|0x\\p{XDigit}++");
  private static final Pattern LEADING_ZERO = Pattern.compile("[-+]?0\\d");
  private static final Pattern NOT_FINITE =
      Pattern.compile("[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");

  /** Converting digits takes quadratic time, so a hopeless number is refused by its length. */
  private static final int MAX_NUMBER_LENGTH = 1100;

  private Scalars() {}

  /** The value, or a {@link WritException} where JSON has none or the intent is in doubt. */
  static JsonValue resolve(String written) {
    if (NULLS.contains(written)) {
      return JsonNull.NULL;
    } else if (BOOLEANS.contains(written)) {
      return new JsonBoolean(Boolean.parseBoolean(written));
    } else if (NOT_FINITE.matcher(written).matches()) {
      throw refused(written, "is not a number that JSON can hold");
    } else if (!NUMBER.matcher(written).matches()) {
      return new JsonString(written);
    } else if (LEADING_ZERO.matcher(written).lookingAt()) {
      throw refused(written, "would lose its leading zero as a number");
    } else if (written.length() > MAX_NUMBER_LENGTH) {
      throw refused(written, "has too many digits for a number");
    }
    int radix = written.startsWith("0x") ? 16 : written.startsWith("0o") ? 8 : 10;
    try {
      return new JsonNumber(
          radix == 10
              ? new BigDecimal(written)
              : new BigDecimal(new BigInteger(written.substring(2), radix)));
    } catch (NumberFormatException e) {
      throw refused(written, "has too large an exponent for a number");
    }
  }

  private static WritException refused(String written, String why) {
    return new WritException(
        ErrorCode.INVALID_JSON, Names.brief(written) + " " + why + ". If it is text, quote it.");
  }
}
