package dev.writ.compatibility;

import static java.util.stream.Collectors.joining;

import dev.writ.annotation.ImplementedByWrit;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.stream.Stream;

/**
 * What hosts rely on in Java, and japicmp does not see. An enum's constants, a record's components
 * and a sealed type's public subtypes are one fact each, since one more breaks a switch or a
 * pattern.
 */
final class JavaSurface {
  private JavaSurface() {}

  static Surface of(Published published) throws IllegalAccessException {
    Surface surface = new Surface();
    for (ModuleDescriptor module : published.modules()) {
      String subject = "module " + module.name();
      Published.exports(module).forEach(name -> surface.promise(subject, "exports " + name));
      module.requires().stream()
          .filter(
              other -> other.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE))
          .forEach(other -> surface.promise(subject, "requires transitive " + other.name()));
    }
    for (Class<?> type : published.types()) {
      shape(type, surface);
      constants(type, surface);
      Stream.of(type.getGenericInterfaces())
          .filter(ParameterizedType.class::isInstance)
          .forEach(parent -> surface.promise(type.getName(), "is " + parent.getTypeName()));
    }
    return surface;
  }

  private static void shape(Class<?> type, Surface surface) {
    String subject = type.getName();
    if (type.isEnum()) {
      surface.promise(
          subject,
          "enum "
              + list(Stream.of(type.getEnumConstants()).map(value -> ((Enum<?>) value).name())));
    } else if (type.isRecord()) {
      surface.promise(
          subject,
          "record " + list(Stream.of(type.getRecordComponents()).map(RecordComponent::getName)));
    } else if (type.isSealed()) {
      surface.promise(
          subject,
          "permits "
              + list(
                  Stream.of(type.getPermittedSubclasses())
                      .filter(Published::isVisible)
                      .map(Class::getName)
                      .sorted()));
    } else if (type.isInterface()
        && !type.isAnnotation()
        && !type.isAnnotationPresent(ImplementedByWrit.class)) {
      surface.promise(subject, "hosts may implement it");
    }
  }

  /** Hosts may have stored the value of a constant, such as an error code. */
  private static void constants(Class<?> type, Surface surface) throws IllegalAccessException {
    for (Field field : type.getFields()) {
      Class<?> kind = field.getType();
      if (Modifier.isStatic(field.getModifiers())
          && (kind.isPrimitive() || kind.isRecord() || kind == String.class)) {
        surface.promise(
            type.getName(),
            field.getName() + " = " + field.get(null).toString().replace("\n", "\\n"));
      }
    }
  }

  private static String list(Stream<String> names) {
    return names.collect(joining(", ", "(", ")"));
  }
}
