package dev.writ.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.json.Json;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Shows that the check fails on each kind of break, and lets the API grow. */
class BreakTest {
  private static final String ROUTE =
      """
      {"paths": {"/runs": {"post": {"parameters": [{"name": "wait", "in": "query", "schema": {}}],
        "requestBody": {"content": {"application/json": {"schema":
          {"required": [], "properties": {"id": {"type": "string"}}}}}}}}},
       "components": {"schemas": {"Run": {"required": ["status"], "properties": {"status": {}}}}}}""";

  @TempDir Path folder;

  private record Api(byte[] signatures, Surface surface) {}

  private List<String> breaks(String before, String after) throws Exception {
    Api earlier = java(before);
    Api later = java(after);
    return Stream.concat(
            Japicmp.breaks(earlier.signatures, later.signatures).stream(),
            later.surface.breaks(earlier.surface).stream())
        .toList();
  }

  private Api java(String members) throws Exception {
    Path classes = Files.createTempDirectory(folder, "classes");
    Path source = classes.resolve("Api.java");
    Files.writeString(
        source,
        "package dev.writ.p; import java.util.*; import dev.writ.annotation.*; public class Api { "
            + members
            + " }");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    "-d",
                    classes.toString(),
                    source.toString()))
        .isZero();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      Published published = Published.in(List.of(classes), loader);
      return new Api(
          SignatureJar.of(published), Surface.parse(JavaSurface.of(published).toString()));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          public void a() {} | void a() {} | #a() METHOD_REMOVED
          public class A {} | class A {} | Api$A CLASS_REMOVED
          public void a(int n) {} | public void a(long n) {} | #a(int) METHOD_REMOVED
          public List<String> a; | public List<Object> a; | #a FIELD_GENERICS_CHANGED
          public void a() {} | public void a() throws Exception {} | METHOD_NOW_THROWS_CHECKED_EXCEPTION
          public void a() {} | public static void a() {} | METHOD_NOW_STATIC
          public <T> void a(T t) {} | public <T extends Number> void a(T t) {} | METHOD_REMOVED
          public static class A {} | public static final class A {} | CLASS_NOW_NOT_EXTENDABLE
          public static class A {} | public abstract static class A {} | CLASS_NOW_ABSTRACT
          public interface A extends Cloneable {} | public interface A {} | INTERFACE_REMOVED
          public interface Spi {} | public interface Spi { void b(); } | #b() METHOD_ADDED_TO_INTERFACE
          public interface Spi {} | public interface Spi extends Runnable {} | METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE
          public interface Spi { default void a() {} } | public interface Spi { void a(); } | #a() METHOD_NOW_ABSTRACT
          public abstract class A {} | public abstract class A { protected abstract void b(); } | METHOD_ABSTRACT_ADDED_TO_CLASS
          public interface Spi {} | @ImplementedByWrit public interface Spi {} | Api$Spi is gone
          public List<String> a() { return null; } | public List<Long> a() { return null; } | #a() GENERICS_CHANGED
          public void a(List<Set<String>> s) {} | public void a(List<Set<Long>> s) {} | #a(java.util.List) GENERICS_CHANGED
          public Object a() { return null; } | public String a() { return null; } | METHOD_RETURN_TYPE_CHANGED
          public interface A extends Comparable<String> {} | public interface A extends Comparable<Long> {} | lost is java.lang.Comparable<java.lang.String>
          public interface A<T> {} | public interface A<T extends Number> {} | CLASS_GENERIC_TEMPLATE_CHANGED
          public void a(int... n) {} | public void a(int[] n) {} | METHOD_NO_LONGER_VARARGS
          public void a() throws Exception {} | public void a() {} | METHOD_NO_LONGER_THROWS_CHECKED_EXCEPTION
          public class A {} | public class A { private A() {} } | CONSTRUCTOR_REMOVED
          class B { public void a() {} } public class A extends B {} | class B {} public class A extends B {} | METHOD_REMOVED_IN_SUPERCLASS
          @ImplementedByWrit public interface Run { int n(); } | @ImplementedByWrit public interface Run {} | #n() METHOD_REMOVED
          public interface Spi {} | public sealed interface Spi {} record A() implements Spi {} | lost hosts may implement it
          public enum E { A } | public enum E { A, B } | lost enum (A)
          public record R(int a, int b) {} | public record R(int b, int a) {} | lost record (a, b)
          public static final String A = "a"; | public static final String A = "b"; | lost A = a
          public sealed interface S {} record A() implements S {} | public sealed interface S {} public record A() implements S {} | lost permits ()
          """)
  void a_change_to_java_is_a_break(String before, String after, String found) throws Exception {
    assertThat(breaks(before, after)).anyMatch(line -> line.endsWith(found));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          @ImplementedByWrit public interface Run {} | @ImplementedByWrit public interface Run { int n(); }
          @ImplementedByWrit public interface Run {} | @ImplementedByWrit public interface Run extends Runnable {}
          void a() {} | public void b() {} public interface Spi { void c(); }
          public interface Spi { void a(); } | public interface Spi { default void a() {} default void b() {} }
          public interface Spi { void a(); } | public interface Up { void a(); } public interface Spi extends Up {}
          public sealed interface S {} record A() implements S {} | public sealed interface S { int n(); } record A(int n) implements S {}
          """)
  void growth_is_no_break(String before, String after) throws Exception {
    assertThat(breaks(before, after)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /runs | /jobs | POST /runs is gone
          "wait" | "until" | POST /runs lost query wait
          string | integer | POST /runs lost body.id: string
          [] | ["id"] | POST /runs now needs body.id
          ["status"] | [] | schema Run lost Run.status always
          """)
  void a_change_to_a_route_is_a_break(String before, String after, String found) {
    Surface changed = WireSurface.routes(Json.parse(ROUTE.replace(before, after)).asObject());

    assertThat(changed.breaks(WireSurface.routes(Json.parse(ROUTE).asObject())))
        .containsExactly(found);
  }

  @Test
  void a_broken_signature_fails_until_it_is_accepted_and_a_release_starts_afresh()
      throws Exception {
    byte[] first = java("public void a() {}").signatures;
    byte[] renamed = java("public void b() {}").signatures;
    Path released = Files.write(folder.resolve("released.jar"), first);
    Path accepted = Files.createFile(folder.resolve("breaks.txt"));

    for (Baseline mode : List.of(Baseline.CHECK, Baseline.ADD, Baseline.RELEASE)) {
      assertThatThrownBy(() -> mode.apply(released, accepted, renamed))
          .hasMessageContaining("Api#a() METHOD_REMOVED");
    }
    Baseline.REPLACE.apply(released, accepted, renamed);
    Baseline.CHECK.apply(released, accepted, renamed);
    assertThatThrownBy(() -> Baseline.CHECK.apply(released, accepted, first))
        .as("an accepted break that was mended")
        .isInstanceOf(AssertionError.class);

    Baseline.RELEASE.apply(released, accepted, renamed);
    assertThat(accepted).isEmptyFile();
    assertThatThrownBy(() -> Baseline.CHECK.apply(released, accepted, first))
        .hasMessageContaining("Api#b() METHOD_REMOVED");
  }

  @Command(name = "writ")
  static class Before {
    @Option(names = "--id")
    String id;
  }

  @Command(name = "writ")
  static class After {
    @Option(names = "--run", required = true)
    String id;
  }

  @Test
  void a_dropped_flag_and_a_required_one_are_breaks() {
    assertThat(
            WireSurface.commands(new CommandLine(After.class))
                .breaks(WireSurface.commands(new CommandLine(Before.class))))
        .containsExactly("writ lost --id VALUE", "writ now needs --run");
  }

  private Surface codes(String code) throws IOException {
    Files.writeString(
        folder.resolve("Codes.java"), "Object code = new ErrorCode(\"" + code + "\");");
    return WireSurface.errorCodes(List.of(folder));
  }

  @Test
  void a_dropped_code_is_recorded_only_by_replacing() throws IOException {
    Path file = folder.resolve("codes.txt");
    Surface first = codes("denied");
    Surface renamed = codes("refused");

    assertThatThrownBy(() -> Baseline.CHECK.apply(file, first))
        .hasMessageContaining("lacks additions");
    Baseline.ADD.apply(file, first);
    Baseline.CHECK.apply(file, first);
    assertThatThrownBy(() -> Baseline.CHECK.apply(file, renamed))
        .hasMessageContaining("denied is gone");
    assertThatThrownBy(() -> Baseline.ADD.apply(file, renamed))
        .hasMessageContaining("denied is gone");
    assertThat(file).hasContent("denied");
    Baseline.REPLACE.apply(file, renamed);
    assertThat(file).hasContent("refused");
  }
}
