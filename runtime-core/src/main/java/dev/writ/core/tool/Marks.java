package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.writ.annotation.Trusted;
import dev.writ.annotation.Vouches;
import dev.writ.core.policy.Tracing;
import java.lang.annotation.Annotation;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the components of a record, and of the records inside it, that name a trust set. */
final class Marks<A extends Annotation> {
  private final Class<A> annotation;
  private final Function<A, String> setOf;
  private final String root;
  private final List<Tracing.Marked> found = new ArrayList<>();
  private final Set<Class<?>> open = new HashSet<>();
  private final Set<Class<?>> recursive = new HashSet<>();

  private Marks(Class<A> annotation, Function<A, String> setOf, String root) {
    this.annotation = annotation;
    this.setOf = setOf;
    this.root = root;
  }

  static Tracing ofInput(Class<?> type) {
    return new Tracing(new Marks<>(Trusted.class, Trusted::value, "input").in(type), List.of());
  }

  static Tracing ofResult(Class<?> type) {
    return new Tracing(List.of(), new Marks<>(Vouches.class, Vouches::value, "output").in(type));
  }

  private List<Tracing.Marked> in(Class<?> type) {
    walk(type, root, Map.of());
    return List.copyOf(found);
  }

  /** The map has what the type variables of the record around this place stand for. */
  private void walk(Type type, String path, Map<Type, Type> bound) {
    if (bound.containsKey(type)) {
      walk(bound.get(type), path, Map.of());
    } else if (type instanceof WildcardType wildcard) {
      walk(wildcard.getUpperBounds()[0], path, bound);
    } else if (type instanceof GenericArrayType array) {
      walk(array.getGenericComponentType(), path + ".*", bound);
    } else if (type instanceof ParameterizedType generic
        && generic.getRawType() instanceof Class<?> raw) {
      Type[] arguments = generic.getActualTypeArguments();
      Map<Type, Type> inner = new HashMap<>();
      for (int i = 0; i < arguments.length; i++) {
        inner.put(raw.getTypeParameters()[i], bound.getOrDefault(arguments[i], arguments[i]));
      }
      if (raw.isRecord()) {
        record(raw, path, inner);
      } else {
        walk(arguments[arguments.length - 1], raw == Optional.class ? path : path + ".*", bound);
      }
    } else if (type instanceof Class<?> plain && plain.isArray()) {
      walk(plain.getComponentType(), path + ".*", bound);
    } else if (type instanceof Class<?> plain && plain.isRecord()) {
      record(plain, path, Map.of());
    } else if (type instanceof Class<?> plain && plain.isSealed() && open.add(plain)) {
      Stream.of(plain.getPermittedSubclasses()).forEach(kind -> walk(kind, path, Map.of()));
      open.remove(plain);
    }
  }

  private void record(Class<?> type, String path, Map<Type, Type> bound) {
    if (!open.add(type)) {
      recursive.add(type);
      return;
    }
    int before = found.size();
    for (RecordComponent component : type.getRecordComponents()) {
      JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
      String member =
          path
              + "."
              + (renamed == null || renamed.value().isEmpty()
                  ? component.getName()
                  : renamed.value());
      A mark = component.getAnnotation(annotation);
      if (mark != null) {
        found.add(Tracing.Marked.of(member, root, setOf.apply(mark)));
      }
      walk(component.getGenericType(), member, bound);
    }
    open.remove(type);
    if (recursive.contains(type) && found.size() > before) {
      throw misuse(
          "%s contains itself, so @%s would not reach every level of it. Make it a flat list.",
          type.getSimpleName(), annotation.getSimpleName());
    }
  }
}
