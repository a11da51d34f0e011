package dev.writ.core.plan;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.expr.Template;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks the {@code with} of the built-in steps that fix its keys, and gives its normal form. */
final class BuiltIns {
  private BuiltIns() {}

  static JsonObject assertion(Field with, Reads reads, Reads.Site site) {
    with.allow(List.of("that", "message"));
    with.find("message").ifPresent(message -> reads.templates(message, site));
    return Json.object()
        .with(
            "that", with.require("that").flatMap(that -> reads.condition(that, site)).orElse(null))
        .with("message", with.find("message").flatMap(Field::text).orElse(null));
  }

  static JsonObject sleep(Field with, Reads reads, Reads.Site site) {
    if (with.passes(() -> with.allow(List.of("for", "until"))) && with.members().size() != 1) {
      with.report("Expected exactly one of 'for', a duration, and 'until', an instant.");
    }
    reads.templates(with, site);
    return Json.object()
        .with("for", literal(with, "for", BuiltIns::duration))
        .with("until", literal(with, "until", field -> field.parse(BuiltIns::instant)));
  }

  static JsonObject signal(Field with, Reads reads, Reads.Site site) {
    with.allow(List.of("prompt", "expires"));
    reads.templates(with, site);
    return Json.object()
        .with("prompt", with.find("prompt").map(Field::value).orElse(null))
        .with("expires", literal(with, "expires", BuiltIns::duration));
  }

  /** A member as the reader normalises it, unless it holds a template, which the run checks. */
  private static @Nullable String literal(
      Field with, String key, Function<Field, Optional<String>> reader) {
    return with.find(key)
        .flatMap(
            field ->
                field.value() instanceof JsonString text && Template.appearsIn(text.value())
                    ? Optional.of(text.value())
                    : reader.apply(field))
        .orElse(null);
  }

  static Optional<String> duration(Field field) {
    return Durations.read(field).map(Durations::format);
  }

  private static String instant(String text) {
    try {
      return Instant.parse(text).toString();
    } catch (DateTimeParseException e) {
      throw new WritException(
          ErrorCode.INVALID_MANIFEST,
          "Expected an instant such as 2030-01-31T09:00:00Z, found '" + Names.brief(text) + "'.",
          e);
    }
  }
}
