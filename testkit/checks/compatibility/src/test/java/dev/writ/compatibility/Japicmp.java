package dev.writ.compatibility;

import static japicmp.model.JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE;
import static japicmp.model.JApiCompatibilityChangeType.METHOD_ABSTRACT_NOW_DEFAULT;
import static japicmp.model.JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE;
import static japicmp.model.JApiCompatibilityChangeType.METHOD_NOW_ABSTRACT;
import static java.util.stream.Collectors.joining;

import dev.writ.annotation.ImplementedByWrit;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiConstructor;
import japicmp.model.JApiField;
import japicmp.model.JApiMethod;
import japicmp.model.JApiParameter;
import java.io.File;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtMember;

/** Has japicmp compare two {@linkplain SignatureJar jars of signatures}. */
final class Japicmp {
  /** These break only a class that implements the interface. */
  private static final Set<JApiCompatibilityChangeType> DEMANDS =
      Set.of(
          METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE,
          METHOD_ADDED_TO_INTERFACE,
          METHOD_NOW_ABSTRACT);

  private Japicmp() {}

  /** A line for each change that breaks a host's source or binary, in order. */
  static List<String> breaks(byte[] before, byte[] after) {
    List<String> libraries =
        List.of(System.getProperty("java.class.path").split(File.pathSeparator));
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    options.setOldClassPath(libraries);
    options.setNewClassPath(libraries);
    return new JarArchiveComparator(options)
            .compare(
                new JApiCmpArchive(before, "1", "before"), new JApiCmpArchive(after, "2", "after"))
            .stream()
            .flatMap(Japicmp::breaks)
            .distinct()
            .sorted()
            .toList();
  }

  private static Stream<String> breaks(JApiClass type) {
    if (type.getOldClass().isEmpty()) {
      return Stream.empty();
    }
    boolean closed = isClosedToHosts(type.getOldClass().get());
    Stream<? extends JApiCompatibility> parts =
        type.getChangeStatus() == JApiChangeStatus.REMOVED
            ? Stream.of(type)
            : Stream.of(
                    List.of(type, type.getSuperclass()),
                    type.getInterfaces(),
                    type.getConstructors(),
                    type.getMethods(),
                    type.getFields())
                .<JApiCompatibility>flatMap(List::stream);
    return parts.flatMap(
        part ->
            changes(part, closed)
                .map(change -> type.getFullyQualifiedName() + member(part) + " " + change));
  }

  private static Stream<String> changes(JApiCompatibility part, boolean closed) {
    List<String> changes =
        part.getCompatibilityChanges().stream()
            .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
            .map(JApiCompatibilityChange::getType)
            // japicmp objects when an abstract method gains a body, which an interface may do.
            .filter(change -> change != METHOD_ABSTRACT_NOW_DEFAULT)
            .filter(change -> !(closed && DEMANDS.contains(change)))
            .map(Enum::name)
            .toList();
    return changes.isEmpty() && hasOtherGenerics(part)
        ? Stream.of("GENERICS_CHANGED")
        : changes.stream();
  }

  /** japicmp misses a change such as that from {@code List<Set<A>>} to {@code List<Set<B>>}. */
  private static boolean hasOtherGenerics(JApiCompatibility part) {
    if (part instanceof JApiMethod method) {
      return differ(method.getOldMethod(), method.getNewMethod());
    } else if (part instanceof JApiConstructor constructor) {
      return differ(constructor.getOldConstructor(), constructor.getNewConstructor());
    }
    return part instanceof JApiField field
        && differ(field.getOldFieldOptional(), field.getNewFieldOptional());
  }

  private static boolean differ(
      Optional<? extends CtMember> before, Optional<? extends CtMember> after) {
    return before.isPresent()
        && after.isPresent()
        && !Objects.equals(before.get().getGenericSignature(), after.get().getGenericSignature());
  }

  private static boolean isClosedToHosts(CtClass type) {
    return type.hasAnnotation(ImplementedByWrit.class)
        || type.getAttribute("PermittedSubclasses") != null;
  }

  private static String member(JApiCompatibility part) {
    if (part instanceof JApiBehavior code) {
      return "#"
          + code.getName()
          + code.getParameters().stream()
              .map(JApiParameter::getType)
              .collect(joining(",", "(", ")"));
    }
    return part instanceof JApiField field ? "#" + field.getName() : "";
  }
}
