package dev.writ.core.json;

import java.util.regex.Pattern;

/** Writes the place of a value as an expression would read it: {@code lines[2].amount}. */
public final class JsonPaths {
  private static final Pattern PLAIN = Pattern.compile("[\\p{L}_$][\\p{L}\\p{N}_-]*");

  private JsonPaths() {}

  public static String member(String parent, String name) {
    if (!PLAIN.matcher(name).matches()) {
      return parent + "['" + name + "']";
    }
    return parent.isEmpty() ? name : parent + "." + name;
  }

  public static String item(String parent, int index) {
    return parent + "[" + index + "]";
  }
}
