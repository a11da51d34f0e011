package dev.writ.core.plan;

import static dev.writ.core.document.Errors.invalidManifest;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.expr.Template;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.function.Function;

/** Checks the {@code with} of the built-in steps that fix its keys, and gives its normal form. */
final class BuiltIns {
  private BuiltIns() {}

  static JsonObject assertion(Field with, Reads reads, Reads.Site site) {
    NormalForm normal = NormalForm.of(with, "that", "message");
    with.find("message").ifPresent(message -> reads.templates(message, site));
    normal.required("that", that -> reads.condition(that, site));
    return normal.optional("message", Field::text).toJson();
  }

  static JsonObject sleep(Field with, Reads reads, Reads.Site site) {
    if (with.passes(() -> with.allow("for", "until")) && with.members().size() != 1) {
      with.report("Expected exactly one of 'for', a duration, and 'until', an instant.");
    }
    reads.templates(with, site);
    return new NormalForm(with)
        .optional("for", unlessTemplate(BuiltIns::duration))
        .optional("until", unlessTemplate(field -> field.parse(BuiltIns::instant)))
        .toJson();
  }

  static JsonObject signal(Field with, Reads reads, Reads.Site site) {
    NormalForm normal =
        NormalForm.of(with, "name", "prompt", "expires")
            .optional("name", unlessTemplate(field -> field.parse(StepSpec::signalName)))
            .optional("prompt", Field::value);
    reads.templates(with, site);
    return normal.optional("expires", unlessTemplate(BuiltIns::duration)).toJson();
  }

  /** A reader that leaves text with a template as it is, because only the run can check that. */
  private static Function<Field, ?> unlessTemplate(Function<Field, ?> reader) {
    return field ->
        field.value() instanceof JsonString text && Template.appearsIn(text.value())
            ? text
            : reader.apply(field);
  }

  static Optional<String> duration(Field field) {
    return Durations.read(field).map(Durations::format);
  }

  private static String instant(String text) {
    try {
      return Instant.parse(text).toString();
    } catch (DateTimeParseException e) {
      throw invalidManifest(
          "Expected an instant such as 2030-01-31T09:00:00Z, found '%s'.", Names.brief(text));
    }
  }
}
