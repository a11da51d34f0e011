package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.flow.Versions;
import dev.writ.json.JsonString;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a flow's version, and what an including flow asks of it. */
final class VersionReader {
  private VersionReader() {}

  static Optional<String> read(Field field) {
    return matching(field, Versions::isVersion)
        .or(() -> field.expected("a semantic version, such as 1.2.0"));
  }

  /**
   * Reports a requirement that is malformed, or that the version which a file has does not meet.
   */
  static void check(Field wanted, Optional<Field> found) {
    Optional<String> requirement = matching(wanted, Versions::isRequirement);
    Optional<String> version = found.flatMap(field -> matching(field, Versions::isVersion));
    if (requirement.isEmpty()) {
      wanted.expected("a version such as 1.2.0, or a range such as ^1.2.0");
    } else if (version.isPresent() && !Versions.meets(version.get(), requirement.get())) {
      wanted.report(
          "Expected version %s, but the file has %s. Check what changed, then ask for that version."
              .formatted(Names.brief(requirement.get()), Names.brief(version.get())));
    }
  }

  private static Optional<String> matching(Field field, Predicate<String> form) {
    return field.value() instanceof JsonString text && form.test(text.value())
        ? Optional.of(text.value())
        : Optional.empty();
  }
}
