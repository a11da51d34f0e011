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

  private Surface java(String members) throws Exception {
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
      return Surface.parse(JavaSurface.of(classes, loader).toString());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          public void a() {} | void a() {} | lost void a()
          public class A {} | class A {} | Api$A is gone
          public void a(int n) {} | public void a(long n) {} | lost void a(int)
          public List<String> a; | public List<Object> a; | lost List<String> a
          public void a() {} | public void a() throws Exception {} | lost void a()
          public void a() {} | public static void a() {} | lost void a()
          public <T> void a(T t) {} | public <T extends Number> void a(T t) {} | lost <T> void a(T)
          public static class A {} | public static final class A {} | lost extendable
          public static class A {} | public abstract static class A {} | lost instantiable
          public interface A extends Cloneable {} | public interface A {} | lost is Cloneable
          public interface Spi {} | public interface Spi { void b(); } | now needs b()
          public interface Spi {} | public interface Spi extends Runnable {} | now needs run()
          public interface Spi { default void a() {} } | public interface Spi { void a(); } | now needs a()
          public abstract class A {} | public abstract class A { protected abstract void b(); } | now needs b()
          public interface Spi {} | @ImplementedByWrit public interface Spi {} | lost extendable
          public enum E { A } | public enum E { A, B } | lost enum (A)
          public record R(int a, int b) {} | public record R(int b, int a) {} | lost record (int a, int b)
          public static final String A = "a"; | public static final String A = "b"; | lost static final String A = a
          public sealed interface S {} record A() implements S {} | public sealed interface S {} public record A() implements S {} | lost permits ()
          """)
  void a_change_to_java_is_a_break(String before, String after, String found) throws Exception {
    assertThat(java(after).breaks(java(before))).anyMatch(line -> line.endsWith(found));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          @ImplementedByWrit public interface Run {} | @ImplementedByWrit public interface Run { int n(); }
          void a() {} | public void b() {} public interface Spi { void c(); }
          public interface Spi { void a(); } | public interface Spi { default void a() {} default void b() {} }
          public interface Spi { void a(); } | public interface Up { void a(); } public interface Spi extends Up {}
          public sealed interface S {} record A() implements S {} | public sealed interface S { int n(); } record A(int n) implements S {}
          """)
  void growth_is_no_break(String before, String after) throws Exception {
    assertThat(java(after).breaks(java(before))).isEmpty();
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
