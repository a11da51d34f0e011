package dev.writ.architecture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.writ.Writ;
import dev.writ.local.LocalTools;
import dev.writ.run.Tenant;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ArchitectureTest {
  private static final JavaClasses WRIT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.writ");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void the_code_keeps_the_rule(Rule rule) {
    rule.rule.check(WRIT);
  }

  @Test
  void the_rules_see_every_module() throws IOException {
    try (Stream<Path> adapters = Files.list(Path.of("../../../adapters"))) {
      assertThat(WRIT)
          .extracting(JavaClass::getPackageName)
          .contains("dev.writ", "dev.writ.core.state", "dev.writ.duckdb", "dev.writ.testkit")
          .containsAll(
              adapters
                  .filter(adapter -> Files.exists(adapter.resolve("pom.xml")))
                  .map(adapter -> "dev.writ." + adapter.getFileName())
                  .toList());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          THE_API_NEEDS_ONLY_THE_JDK       | run          | org.slf4j.Logger log;
          THE_CORE_KNOWS_NO_ADAPTER        | core.runtime | dev.writ.duckdb.DuckDbStore store;
          ADAPTERS_USE_ONLY_THE_PUBLIC_API | newcomer     | dev.writ.core.decide.Decider decider;
          ADAPTERS_USE_ONLY_THE_PUBLIC_API | duckdb       | dev.writ.internal.Core core;
          ONLY_ASSEMBLERS_COMBINE_ADAPTERS | newcomer     | static class In { dev.writ.local.LocalTools tools; }
          OUTGOING_HTTP_HAS_ONE_WAY        | newcomer     | java.net.http.HttpClient client;
          NO_FOREIGN_TYPE_IS_PUBLISHED     | run          | public java.util.List<org.slf4j.Logger[]> logs;
          NO_FOREIGN_TYPE_IS_PUBLISHED     | run          | protected void use(dev.writ.internal.Core core) {}
          NO_FOREIGN_TYPE_IS_PUBLISHED     | newcomer     | public interface Log extends org.slf4j.Logger {}
          NO_FOREIGN_TYPE_IS_PUBLISHED     | newcomer     | public void go() throws jakarta.validation.ValidationException {}
          NO_FOREIGN_TYPE_IS_PUBLISHED     | temporal     | public io.opentelemetry.api.OpenTelemetry telemetry;
          A_BRIDGE_PUBLISHES_ONLY_ITS_PEER | otel         | public org.slf4j.Logger log;
          A_BRIDGE_PUBLISHES_ONLY_ITS_PEER | langchain4j  | public io.opentelemetry.api.OpenTelemetry telemetry;
          INTERFACES_SAY_WHO_IMPLEMENTS    | run          | public interface Page { int size(); }
          CONSTRUCTORS_ARE_HIDDEN          | newcomer     | private Breach() {} public static final class Page {}
          CACHES_START_NO_THREAD           | newcomer     | Object cache = com.github.benmanes.caffeine.cache.Caffeine.newBuilder().build();
          PACKAGES_HAVE_NO_CYCLES          | run          | dev.writ.Writ writ;
          DECIDING_IS_PURE                 | core.state   | Object now = java.time.Instant.now();
          DECIDING_IS_PURE                 | core.state   | java.util.function.Supplier<?> id = java.util.UUID::randomUUID;
          DECIDING_IS_PURE                 | core.state   | dev.writ.core.step.StepRuntime runtime;
          DECIDING_IS_PURE                 | core.journal | dev.writ.spi.Journal journal;
          DECIDING_IS_PURE                 | core.journal | boolean there = new java.io.File("x").exists();
          DECIDING_IS_PURE                 | core.derive  | dev.writ.spi.Store store;
          DECIDING_IS_PURE                 | core.decide  | java.time.Clock clock;
          DECIDING_IS_PURE                 | core.decide  | java.util.concurrent.locks.Lock lock;
          DECIDING_IS_PURE                 | core.event   | long now = System.nanoTime();
          DECIDING_IS_PURE                 | core.expr    | Object thread = new Thread();
          DECIDING_IS_PURE                 | core.policy  | int roll = new java.util.Random().nextInt();
          """)
  void the_rule_catches_a_breach(Rule rule, String where, String member) throws IOException {
    String source = "package dev.writ.%s; public class Breach { %s }".formatted(where, member);
    Path breach = Jdk.compile(folder, "--class-path", Map.of("Breach", source));
    JavaClasses classes = new ClassFileImporter().importUrls(withNeighbours(breach));

    assertThatThrownBy(() -> rule.rule.check(classes))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("Breach");
  }

  /** A rule between packages sees a dependency only if both of its ends are imported. */
  private static List<URL> withNeighbours(Path breach) throws IOException {
    return List.of(
        breach.toUri().toURL(),
        Writ.class.getResource("Writ.class"),
        Tenant.class.getResource("Tenant.class"),
        LocalTools.class.getResource("LocalTools.class"));
  }
}
