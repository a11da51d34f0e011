package dev.writ.core.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import java.time.temporal.TemporalAccessor;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Jackson's annotations so that no value changes on its way through the journal. */
final class Annotations extends JacksonAnnotationIntrospector {
  private static final long serialVersionUID = 1;
  private static final Pattern QUOTE_OR_YEAR = Pattern.compile("'[^']*'|y");

  /** An empty text or a zero that was left out would come back as null. */
  @Override
  public JsonInclude.Value findPropertyInclusion(Annotated place) {
    JsonInclude.Value asked = super.findPropertyInclusion(place);
    return JsonInclude.Value.construct(
        lossless(asked.getValueInclusion()), lossless(asked.getContentInclusion()));
  }

  private static Include lossless(Include asked) {
    return switch (asked) {
      case NON_EMPTY, NON_DEFAULT, CUSTOM -> Include.NON_ABSENT;
      default -> asked;
    };
  }

  /** By default a pattern takes the 31st of February for another day. */
  @Override
  public JsonFormat.@Nullable Value findFormat(Annotated place) {
    JsonFormat.Value format = super.findFormat(place);
    if (format == null || !format.hasPattern() || format.hasLenient()) {
      return format;
    }
    JavaType type =
        place instanceof AnnotatedMethod setter && setter.getParameterCount() == 1
            ? setter.getParameterType(0)
            : place.getType();
    while (type.getContentType() != null) {
      type = type.getContentType();
    }
    // Read strictly, java.time's year of an era makes no date unless the era is given too.
    boolean needsPlainYear =
        type.isTypeOrSubTypeOf(TemporalAccessor.class) && !format.getPattern().contains("G");
    String plain =
        QUOTE_OR_YEAR
            .matcher(format.getPattern())
            .replaceAll(found -> found.group().equals("y") ? "u" : "$0");
    return format.withLenient(false).withPattern(needsPlainYear ? plain : format.getPattern());
  }
}
