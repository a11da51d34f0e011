package dev.writ.cli;

import dev.writ.error.WritException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads arguments, with errors that name no Java class or constant. */
final class Choices {
  private Choices() {}

  /** One of these constants, spelled in lower case with hyphens. */
  static <E extends Enum<E>> ITypeConverter<E> of(Set<E> constants) {
    Map<String, E> named = new LinkedHashMap<>();
    constants.forEach(
        constant ->
            named.put(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'), constant));
    return text ->
        Optional.ofNullable(named.get(text))
            .orElseThrow(
                () ->
                    new TypeConversionException(
                        "expected one of "
                            + String.join(", ", named.keySet())
                            + ", found '"
                            + text
                            + "'."));
  }

  /** A value whose factory checks its form. */
  static <T> ITypeConverter<T> checked(Function<String, T> factory) {
    return text -> {
      try {
        return factory.apply(text);
      } catch (WritException e) {
        throw new TypeConversionException(e.failure().message());
      }
    };
  }
}
