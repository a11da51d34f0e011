package dev.writ.run;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonString;
import java.util.regex.Pattern;

/** The form of run ids and tenants, which go into URLs, logs and wait ids as they are. */
final class Names {
  private static final Pattern FORM = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.@+-]{0,127}");

  private Names() {}

  static void check(String what, String name) {
    if (!FORM.matcher(name).matches()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A "
              + what
              + " has 1 to 128 ASCII letters, digits and _ - . @ +, and starts with a letter or digit. Found "
              + new JsonString(name.substring(0, Math.min(name.length(), 140)))
              + ".");
    }
  }
}
