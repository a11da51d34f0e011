package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;

import com.fasterxml.jackson.databind.JavaType;
import dev.writ.annotation.Trusted;
import dev.writ.annotation.Vouches;
import dev.writ.core.json.JavaTypes;
import dev.writ.core.policy.Tracing;
import dev.writ.json.JsonValue;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the components of a record, and of the records inside it, that name a trust set. */
final class Marks<A extends Annotation> {
  private final Class<A> annotation;
  private final Function<A, String> setOf;
  private final String root;
  private final List<Tracing.Marked> found = new ArrayList<>();
  private final Set<JavaType> open = new HashSet<>();
  private final Set<JavaType> recursive = new HashSet<>();

  private Marks(Class<A> annotation, Function<A, String> setOf, String root) {
    this.annotation = annotation;
    this.setOf = setOf;
    this.root = root;
  }

  static Tracing ofInput(Class<?> type) {
    return ofInput(type, "input");
  }

  /** For a part of the input, which is at that path. */
  static Tracing ofInput(Type type, String path) {
    return new Tracing(
        new Marks<>(Trusted.class, Trusted::value, "input").in(type, path), List.of());
  }

  static Tracing ofResult(Type type) {
    return new Tracing(
        List.of(), new Marks<>(Vouches.class, Vouches::value, "output").in(type, "output"));
  }

  private List<Tracing.Marked> in(Type type, String path) {
    // Plain JSON has no marks, and asking would load the whole binding.
    if (type != JsonValue.class) {
      walk(JavaTypes.of(type), path);
    }
    return found.stream().distinct().toList();
  }

  private void walk(JavaType type, String path) {
    if (!open.add(type)) {
      recursive.add(type);
      return;
    }
    int before = found.size();
    JavaTypes.contentOf(type)
        .ifPresent(content -> walk(content, type.isReferenceType() ? path : path + ".*"));
    JavaTypes.subtypesOf(type)
        .forEach(
            subtype ->
                walk(
                    subtype,
                    path + JavaTypes.wrapperOf(subtype).map(name -> "." + name).orElse("")));
    for (JavaTypes.Member member :
        JavaTypes.wrappedBy(type).map(List::of).orElseGet(() -> JavaTypes.membersOf(type))) {
      String place = member.name().isEmpty() ? path : path + "." + member.name();
      Stream.ofNullable(type.getRawClass().getRecordComponents())
          .flatMap(Stream::of)
          .filter(component -> component.getName().equals(member.javaName()))
          .flatMap(component -> Stream.ofNullable(component.getAnnotation(annotation)))
          .forEach(mark -> found.add(Tracing.Marked.of(place, root, setOf.apply(mark))));
      walk(member.type(), place);
    }
    open.remove(type);
    if (recursive.contains(type) && found.size() > before) {
      throw misuse(
          "%s contains itself, so @%s would not reach every level of it. Make it a flat list.",
          type.getRawClass().getSimpleName(), annotation.getSimpleName());
    }
  }
}
