package dev.writ.compatibility;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The types that hosts can name, and the descriptors of their modules. */
record Published(List<Class<?>> types, List<ModuleDescriptor> modules) {
  /** In a folder of classes with no descriptor, every package is exported unless it is internal. */
  static Published in(List<Path> folders, ClassLoader loader)
      throws IOException, ClassNotFoundException {
    Published found = new Published(new ArrayList<>(), new ArrayList<>());
    for (Path folder : folders) {
      Path descriptor = folder.resolve("module-info.class");
      ModuleDescriptor module = null;
      if (Files.exists(descriptor)) {
        module = ModuleDescriptor.read(ByteBuffer.wrap(Files.readAllBytes(descriptor)));
        found.modules.add(module);
      }
      for (String name : classNames(folder)) {
        String pack = name.substring(0, name.lastIndexOf('.'));
        if (module == null
            ? !name.contains(".internal.")
            : exports(module).anyMatch(pack::equals)) {
          found.types.add(Class.forName(name, false, loader));
        }
      }
    }
    found.types.removeIf(type -> !isVisible(type));
    return found;
  }

  static Stream<String> exports(ModuleDescriptor module) {
    return module.exports().stream()
        .filter(to -> !to.isQualified())
        .map(ModuleDescriptor.Exports::source);
  }

  static boolean isVisible(Class<?> type) {
    return isVisible(type.getModifiers())
        && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
  }

  static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static List<String> classNames(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .map(file -> folder.relativize(file).toString().replace(File.separatorChar, '.'))
          .filter(path -> path.matches(".*(?<!-info)\\.class"))
          .map(path -> path.substring(0, path.length() - ".class".length()))
          .toList();
    }
  }
}
