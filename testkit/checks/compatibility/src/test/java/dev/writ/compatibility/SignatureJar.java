package dev.writ.compatibility;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A jar of the published classes with no code and no hidden member, small enough to check in. */
final class SignatureJar {
  private SignatureJar() {}

  static byte[] of(Published published) throws IOException {
    Map<String, Class<?>> entries = new TreeMap<>();
    published.types().forEach(type -> add(type, entries));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream jar = new ZipOutputStream(bytes)) {
      for (String name : entries.keySet()) {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        jar.putNextEntry(entry);
        try (InputStream in = entries.get(name).getClassLoader().getResourceAsStream(name)) {
          jar.write(strip(in));
        }
      }
    }
    return bytes.toByteArray();
  }

  /** A hidden supertype belongs in the jar too, since hosts can call what is inherited from it. */
  private static void add(Class<?> type, Map<String, Class<?>> entries) {
    if (type != null && type.getName().startsWith("dev.writ.")) {
      entries.put(type.getName().replace('.', '/') + ".class", type);
      add(type.getSuperclass(), entries);
      for (Class<?> parent : type.getInterfaces()) {
        add(parent, entries);
      }
    }
  }

  private static byte[] strip(InputStream in) throws IOException {
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor visibleMembers =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public FieldVisitor visitField(
              int access, String name, String type, String generic, Object value) {
            return Published.isVisible(access)
                ? super.visitField(access, name, type, generic, value)
                : null;
          }

          @Override
          public MethodVisitor visitMethod(
              int access, String name, String type, String generic, String[] thrown) {
            return Published.isVisible(access)
                ? super.visitMethod(access, name, type, generic, thrown)
                : null;
          }
        };
    new ClassReader(in).accept(visibleMembers, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
    return writer.toByteArray();
  }
}
