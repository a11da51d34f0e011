package dev.writ.core.policy;

import com.google.re2j.Pattern;
import dev.writ.core.json.JsonValues;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The sources of one named set of values that the outside cannot choose.
 *
 * @param given paths into the run's context and inputs
 * @param user whether it has the tokens of what the user wrote
 */
public record TrustSet(
    List<ValuePath> given, boolean user, List<Pattern> values, List<Results> results) {
  static final String KEY = "trust";
  static final String USER = "user";
  static final String INPUTS = "inputs";
  static final TrustSet EMPTY = new TrustSet(List.of(), false, List.of(), List.of());

  /** What one tool's results have at a path. */
  public record Results(String tool, ValuePath at) {}

  /** From the normal form. */
  static TrustSet fromJson(JsonValue sources) {
    List<String> named =
        sources.asList().stream()
            .filter(JsonString.class::isInstance)
            .map(JsonValue::asText)
            .toList();
    List<JsonObject> mappings =
        sources.asList().stream()
            .filter(JsonObject.class::isInstance)
            .map(JsonValue::asObject)
            .toList();
    return new TrustSet(
        named.stream().filter(name -> !name.equals(USER)).map(ValuePath::of).toList(),
        named.contains(USER),
        mappings.stream()
            .map(source -> JsonValues.texts(source, "values"))
            .filter(globs -> !globs.isEmpty())
            .map(
                globs ->
                    Pattern.compile(
                        globs.stream().map(TrustSet::pattern).collect(Collectors.joining("|"))))
            .toList(),
        mappings.stream()
            .filter(source -> source.find("tool").isPresent())
            .map(
                source ->
                    new Results(
                        source.get("tool").asText(), ValuePath.of(source.get("at").asText())))
            .toList());
  }

  /**
   * A star matches no separator, or {@code *@example.com} would match a list of addresses that ends
   * in one of those. Only a last one after a slash takes the rest of a URL.
   */
  private static String pattern(String glob) {
    boolean takesRest = glob.endsWith("/*");
    return Stream.of(glob.substring(0, glob.length() - (takesRest ? 1 : 0)).split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining("[\\p{L}\\p{N}._+-]*"))
        + (takesRest ? "[\\p{L}\\p{N}._+~%/?&=#-]*" : "");
  }

  boolean lists(String value) {
    // A receiver would resolve dot segments, and leave the folder that was listed.
    return !value.toLowerCase(Locale.ROOT).replace("%2e", ".").contains("/..")
        && values.stream().anyMatch(pattern -> pattern.matches(value));
  }

  TrustSet plus(List<Results> more) {
    return new TrustSet(
        given, user, values, Stream.concat(results.stream(), more.stream()).toList());
  }
}
