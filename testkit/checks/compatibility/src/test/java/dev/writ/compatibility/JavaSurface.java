package dev.writ.compatibility;

import dev.writ.annotation.ImplementedByWrit;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The published types in a folder of classes. An enum's constants, a record's components and a
 * sealed type's public subtypes are one fact each, since one more breaks a switch or a pattern.
 */
final class JavaSurface {
  private final Surface surface = new Surface();

  private JavaSurface() {}

  static Surface of(Path classes, ClassLoader loader) throws Exception {
    JavaSurface reader = new JavaSurface();
    Predicate<String> exported = reader.module(classes.resolve("module-info.class"));
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(f -> f.toString().matches(".*(?<!-info)\\.class")).toList()) {
        String path = classes.relativize(file).toString().replace(File.separatorChar, '.');
        String name = path.substring(0, path.length() - ".class".length());
        if (exported.test(name.substring(0, name.lastIndexOf('.')))) {
          reader.type(Class.forName(name, false, loader));
        }
      }
    }
    return reader.surface;
  }

  /** Which packages are exported. Without a descriptor, all but those called internal are. */
  private Predicate<String> module(Path descriptor) throws IOException {
    if (!Files.exists(descriptor)) {
      return name -> !List.of(name.split("\\.")).contains("internal");
    }
    ModuleDescriptor module =
        ModuleDescriptor.read(ByteBuffer.wrap(Files.readAllBytes(descriptor)));
    Set<String> facts = surface.add("module " + module.name());
    module.requires().stream()
        .filter(other -> other.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE))
        .forEach(other -> facts.add("requires transitive " + other.name()));
    return name ->
        module.exports().stream().anyMatch(to -> !to.isQualified() && to.source().equals(name));
  }

  private void type(Class<?> type) throws IllegalAccessException {
    if (!isPublished(type)) {
      return;
    }
    Set<String> facts = surface.add(type.getName());
    facts.add((kind(type) + " " + variables(type.getTypeParameters())).strip());
    if (type.isSealed() && !type.isEnum()) {
      facts.add(
          "permits "
              + names(
                  Stream.of(type.getPermittedSubclasses())
                      .filter(JavaSurface::isPublished)
                      .map(Class::getName)
                      .sorted()));
    }
    if (isExtendable(type)) {
      facts.add("extendable");
    }
    if (!Modifier.isAbstract(type.getModifiers()) && type.getConstructors().length > 0) {
      facts.add("instantiable");
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (isVisible(constructor.getModifiers())) {
        facts.add(modifiers(constructor) + signature("new", constructor));
      }
    }
    for (Field field : type.getDeclaredFields()) {
      if (isVisible(field.getModifiers()) && !field.isEnumConstant()) {
        facts.add(
            modifiers(field) + name(field.getGenericType()) + " " + field.getName() + value(field));
      }
    }
    supertypes(type, facts);
    methods(type, facts);
  }

  private static String kind(Class<?> type) {
    if (type.isEnum()) {
      return "enum "
          + names(Stream.of(type.getEnumConstants()).map(value -> ((Enum<?>) value).name()));
    } else if (type.isRecord()) {
      return "record "
          + names(
              Stream.of(type.getRecordComponents())
                  .map(part -> name(part.getGenericType()) + " " + part.getName()));
    }
    return type.isAnnotation() ? "annotation" : type.isInterface() ? "interface" : "class";
  }

  private static void supertypes(Class<?> type, Set<String> facts) {
    List<Type> direct = new ArrayList<>(List.of(type.getGenericInterfaces()));
    if (!type.isEnum() && !type.isRecord() && type.getSuperclass() != null) {
      direct.add(type.getGenericSuperclass());
    }
    for (Type parent : direct) {
      Class<?> raw =
          (Class<?>) (parent instanceof ParameterizedType generic ? generic.getRawType() : parent);
      if (raw != Object.class && isPublished(raw)) {
        facts.add("is " + name(parent));
      }
      if (isOurs(raw, type)) {
        supertypes(raw, facts);
      }
    }
  }

  /** Inherited methods count, so that one may move up, and a new supertype may demand nothing. */
  private void methods(Class<?> type, Set<String> facts) {
    List<Method> methods = new ArrayList<>(List.of(type.getMethods()));
    for (Class<?> in = type; in != null && isOurs(in, type); in = in.getSuperclass()) {
      methods.addAll(List.of(in.getDeclaredMethods()));
    }
    for (Method method : methods) {
      String signature = signature(method.getName(), method);
      boolean demanded =
          Modifier.isAbstract(method.getModifiers()) && method.getDefaultValue() == null;
      if (demanded && isExtendable(type) && isUnimplemented(type, method)) {
        surface.demand(type.getName(), signature);
      }
      if (isVisible(method.getModifiers())
          && !method.isSynthetic()
          && !isImplied(type, method)
          && (demanded || isOurs(method.getDeclaringClass(), type))) {
        facts.add(
            modifiers(method)
                + variables(method.getTypeParameters())
                + name(method.getGenericReturnType())
                + " "
                + signature);
      }
    }
  }

  private static boolean isUnimplemented(Class<?> type, Method method) {
    for (Class<?> in = type;
        in != null && in != method.getDeclaringClass();
        in = in.getSuperclass()) {
      if (Stream.of(in.getDeclaredMethods()).anyMatch(other -> isSame(method, other))) {
        return false;
      }
    }
    return !isImplied(type, method);
  }

  private static boolean isImplied(Class<?> type, Method method) {
    return Stream.of(Object.class.getMethods()).anyMatch(other -> isSame(method, other))
        || (type.isEnum() && List.of("values", "valueOf").contains(method.getName()));
  }

  private static boolean isSame(Method one, Method other) {
    return one.getName().equals(other.getName())
        && Arrays.equals(one.getParameterTypes(), other.getParameterTypes());
  }

  private static boolean isOurs(Class<?> type, Class<?> subject) {
    return type == subject || type.getName().startsWith("dev.writ.");
  }

  private static boolean isExtendable(Class<?> type) {
    return !type.isSealed()
        && !type.isAnnotationPresent(ImplementedByWrit.class)
        && !Modifier.isFinal(type.getModifiers())
        && (type.isInterface()
            || Stream.of(type.getDeclaredConstructors())
                .anyMatch(made -> isVisible(made.getModifiers())));
  }

  private static boolean isPublished(Class<?> type) {
    return isVisible(type.getModifiers())
        && (type.getEnclosingClass() == null || isPublished(type.getEnclosingClass()));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  /** The value of a constant that callers may have stored, such as an error code. */
  private static String value(Field field) throws IllegalAccessException {
    Class<?> type = field.getType();
    boolean constant =
        Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers());
    return constant
            && (type.isPrimitive() || type.isRecord() || type == String.class)
            && field.trySetAccessible()
        ? " = " + field.get(null).toString().replace("\n", "\\n")
        : "";
  }

  private static String modifiers(Member member) {
    String text =
        Modifier.toString(
            member.getModifiers() & (Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL));
    return text.isEmpty() ? "" : text + " ";
  }

  private static String signature(String name, Executable code) {
    String parameters = names(Stream.of(code.getGenericParameterTypes()).map(JavaSurface::name));
    Type[] thrown = code.getGenericExceptionTypes();
    return name
        + (code.isVarArgs() ? parameters.replaceFirst("\\[]\\)$", "...)") : parameters)
        + (thrown.length == 0
            ? ""
            : " throws " + names(Stream.of(thrown).map(JavaSurface::name).sorted()));
  }

  private static String variables(TypeVariable<?>[] variables) {
    return variables.length == 0
        ? ""
        : Stream.of(variables)
            .map(
                v ->
                    v.getName()
                        + Stream.of(v.getBounds())
                            .filter(bound -> bound != Object.class)
                            .map(bound -> " extends " + name(bound))
                            .collect(Collectors.joining()))
            .collect(Collectors.joining(", ", "<", "> "));
  }

  private static String names(Stream<String> names) {
    return names.collect(Collectors.joining(", ", "(", ")"));
  }

  private static String name(Type type) {
    return type.getTypeName().replaceAll("\\bjava\\.(lang|util)\\.(?=[A-Z])", "");
  }
}
