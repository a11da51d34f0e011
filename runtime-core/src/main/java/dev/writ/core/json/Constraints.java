package dev.writ.core.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JavaType;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.validation.constraints.Size;
import jakarta.validation.groups.Default;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.hibernate.validator.HibernateValidator;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;
import org.jspecify.annotations.Nullable;

/** Checks the Jakarta constraints of a Java value, including those that no schema can express. */
public final class Constraints {
  /** The parameter interpolator has no expression language, so a user's text is never evaluated. */
  private static final Validator VALIDATOR =
      Validation.byProvider(HibernateValidator.class)
          .providerResolver(() -> List.of(new HibernateValidator()))
          .configure()
          .ignoreXmlConfiguration()
          .messageInterpolator(new ParameterMessageInterpolator(Set.of(), Locale.ENGLISH, false))
          .buildValidatorFactory()
          .getValidator();

  /** Classes inside a class, and the flags that RE2 accepts and reads otherwise. */
  private static final java.util.regex.Pattern OTHER_IN_RE2 =
      java.util.regex.Pattern.compile("&&|\\[(?:\\\\.|[^\\]\\\\])*\\[|\\(\\?[a-z]*[Um]|\\\\v");

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return Shape.of(type);
        }
      };

  private Constraints() {}

  public static List<Violation> check(Object value) {
    if (value instanceof String || value instanceof Integer || value instanceof Long) {
      return List.of();
    }
    return Stream.concat(
            VALIDATOR.validate(value).stream()
                .map(
                    found -> new Violation(found.getPropertyPath().toString(), found.getMessage())),
            inside(value, ""))
        .distinct()
        .toList();
  }

  /** Checks the arguments of a call to a method, whose parameters have these names. */
  public static List<Violation> check(
      Object target, Method method, @Nullable Object[] arguments, List<String> names) {
    Stream<Violation> own =
        VALIDATOR.forExecutables().validateParameters(target, method, arguments).stream()
            .map(
                found -> {
                  List<Path.Node> path =
                      StreamSupport.stream(found.getPropertyPath().spliterator(), false).toList();
                  String name =
                      path.get(1) instanceof Path.ParameterNode parameter
                              && path.get(1).getKind() == ElementKind.PARAMETER
                          ? names.get(parameter.getParameterIndex())
                          : "";
                  return new Violation(
                      name
                          + found
                              .getPropertyPath()
                              .toString()
                              .replaceFirst("^[^.]*\\.[^.\\[]*", ""),
                      found.getMessage());
                });
    Stream<Violation> nested =
        IntStream.range(0, arguments.length)
            .boxed()
            .filter(i -> arguments[i] != null && !names.get(i).isEmpty())
            .flatMap(
                i ->
                    check(requireNonNull(arguments[i])).stream()
                        .map(
                            found ->
                                new Violation(
                                    names.get(i)
                                        + (found.path().startsWith("[") ? "" : ".")
                                        + found.path(),
                                    found.message())));
    return Stream.concat(own, nested).distinct().toList();
  }

  /**
   * A schema holds nested values to their constraints with or without {@code @Valid}. It cannot say
   * all that a pattern means, and has no place for the constraints inside a wrapper, so those are
   * checked here.
   */
  private static Stream<Violation> inside(@Nullable Object value, String path) {
    if (value instanceof Optional<?> optional) {
      return inside(optional.orElse(null), path);
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .flatMap(member -> inside(member.getValue(), path + "[" + member.getKey() + "]"));
    } else if (value instanceof Collection<?> || value instanceof Object[]) {
      Object[] items = value instanceof Collection<?> list ? list.toArray() : (Object[]) value;
      return IntStream.range(0, items.length)
          .boxed()
          .flatMap(i -> inside(items[i], path + "[" + i + "]"));
    } else if (value == null || value instanceof JsonValue) {
      return Stream.empty();
    }
    Shape shape = SHAPES.get(value.getClass());
    String prefix = path.isEmpty() ? "" : path + ".";
    Stream<Violation> own =
        path.isEmpty() || shape.fields().isEmpty()
            ? Stream.empty()
            : VALIDATOR.validate(value).stream()
                .filter(
                    found ->
                        shape.isWrapper()
                            || found.getConstraintDescriptor().getAnnotation() instanceof Pattern)
                .map(found -> new Violation(prefix + found.getPropertyPath(), found.getMessage()));
    return Stream.concat(
        own,
        shape.fields().stream()
            .flatMap(field -> inside(valueOf(field, value), prefix + field.getName())));
  }

  /** The fields that a class's JSON is made from, and whether that JSON is one value of theirs. */
  private record Shape(List<Field> fields, boolean isWrapper) {
    static Shape of(Class<?> raw) {
      JavaType type = JavaTypes.of(raw);
      boolean isWrapper = JavaTypes.wrappedBy(type).isPresent();
      List<String> members =
          JavaTypes.membersOf(type).stream().map(JavaTypes.Member::javaName).toList();
      return new Shape(
          Stream.<Class<?>>iterate(raw, Objects::nonNull, Class::getSuperclass)
              .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
              .filter(
                  field ->
                      !Modifier.isStatic(field.getModifiers())
                          && (isWrapper || members.contains(field.getName())))
              .filter(Field::trySetAccessible)
              .toList(),
          isWrapper);
    }
  }

  private static @Nullable Object valueOf(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot read " + field, e);
    }
  }

  /** Whether a constraint with these groups is checked. */
  static boolean applies(Class<?>[] groups) {
    return groups.length == 0 || List.of(groups).contains(Default.class);
  }

  /** The pattern for a schema, unless that could refuse a text which Java's accepts. */
  static Optional<String> inSchema(Pattern pattern) {
    try {
      com.google.re2j.Pattern.compile(pattern.regexp());
    } catch (com.google.re2j.PatternSyntaxException javaOnly) {
      return Optional.empty();
    }
    return Optional.of(pattern.regexp())
        .filter(regexp -> pattern.flags().length == 0 && !OTHER_IN_RE2.matcher(regexp).find());
  }

  static String inWords(Pattern pattern) {
    return "It matches the Java regular expression "
        + pattern.regexp()
        + (pattern.flags().length == 0 ? "" : ", with " + Arrays.toString(pattern.flags()));
  }

  /** What a schema can say of the constraints on a parameter of that JSON type. */
  public static JsonObject inSchema(Annotation[] constraints, String type) {
    String size = type.equals("string") ? "Length" : type.equals("array") ? "Items" : "Properties";
    JsonObject schema = JsonObject.EMPTY;
    for (Annotation one : constraints) {
      if (one instanceof Min min && applies(min.groups())) {
        schema = schema.with("minimum", min.value());
      } else if (one instanceof Max max && applies(max.groups())) {
        schema = schema.with("maximum", max.value());
      } else if (one instanceof Positive positive && applies(positive.groups())) {
        schema = schema.with("exclusiveMinimum", 0);
      } else if (one instanceof PositiveOrZero natural && applies(natural.groups())) {
        schema = schema.with("minimum", 0);
      } else if (one instanceof NotBlank filled && applies(filled.groups())) {
        schema = schema.with("minLength", 1);
      } else if (one instanceof NotEmpty some && applies(some.groups())) {
        schema = schema.with("min" + size, 1);
      } else if (one instanceof Size bounds && applies(bounds.groups())) {
        schema =
            schema
                .with("min" + size, bounds.min())
                .with("max" + size, bounds.max() == Integer.MAX_VALUE ? null : bounds.max());
      } else if (one instanceof Pattern pattern && applies(pattern.groups())) {
        schema =
            schema.with(
                inSchema(pattern).isPresent() ? "pattern" : "description",
                inSchema(pattern).orElse(inWords(pattern)));
      }
    }
    return schema;
  }
}
