package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowFilesTest {
  private static final String SUB = "version: 1.2.3";

  @TempDir Path temporary;

  @Test
  void a_file_is_embedded_as_if_it_were_inline() throws IOException {
    write(
        "lib/outer.yaml",
        SUB + ";flows: {inner: {file: ../inner.yaml}};steps: [{id: a, uses: flow:inner}]");
    write("inner.yaml", SUB);
    PlanValue plan = compile(root("{file: lib/outer.yaml, version: ^1.0.0}"));
    assertThat(plan)
        .isEqualTo(
            Manifests.compile(
                Manifests.with(
                    """
            flows:
              f:
                version: 1.2.3
                flows: {inner: {version: 1.2.3, steps: [{id: a, uses: value}]}}
                steps: [{id: a, uses: flow:inner}]
            steps: [{id: a, uses: flow:f}]
            """)));
    Flow built =
        Flow.builder("test")
            .flow(
                "f",
                Flow.read(
                    write(
                        "outer.yaml",
                        SUB
                            + ";flows: {inner: {file: inner.yaml}};steps: [{id: a, uses: flow:inner}]")))
            .step("a", "flow:f", step -> {})
            .build();
    assertThat(compile(built)).isEqualTo(plan);
  }

  @Test
  void a_flow_reads_each_file_once_and_its_digest_covers_it() throws IOException {
    Path file = write("sub.yaml", SUB);
    Flow flow = root("{file: sub.yaml}");
    PlanValue plan = compile(flow);
    write("sub.yaml", SUB + ";description: Changed.");
    assertThat(compile(root("{file: sub.yaml}"))).isNotEqualTo(plan);
    Files.delete(file);
    assertThat(compile(flow)).isEqualTo(plan);
    assertThat(Compiler.restore(plan.toJson()).allSpecs())
        .extracting(StepSpec::uses)
        .containsExactly("flow:f", "value");
  }

  @Test
  void each_problem_is_reported_in_its_own_file() throws IOException {
    Path faulty = write("faulty.yaml", SUB + ";steps: [{id: a, id: a, uses: vaule}]");
    Path garbled = write("garbled.yaml", "a: b: c");
    Path root =
        write(
            "root.yaml",
            "flows: {f: {file: faulty.yaml}, g: {file: garbled.yaml}};steps: [{id: a, uses: flow:g, x: 1}]");
    assertThat(refusal(Flow.read(root)).problems())
        .extracting(Problem::source, Problem::line, Problem::column, Problem::path)
        .containsExactly(
            tuple(root.toString(), 2, 31, "steps[0].x"),
            tuple(faulty.toString(), 2, 17, "steps[0].id"),
            tuple(faulty.toString(), 2, 30, "steps[0].uses"),
            tuple(garbled.toString(), 1, 5, ""));
  }

  @ParameterizedTest
  @CsvSource({
    "1.2.3, 1.2.3, true", "1.2.3+b7, 1.2.3, true", "1.2.4, 1.2.3, false",
        "1.0.0-rc.1, 1.0.0-rc.1, true",
    "1.2.3, ^1.2.3, true", "1.10.0, ^1.2.3, true", "1.2.2, ^1.2.3, false", "2.0.0, ^1.2.3, false",
    "0.2.9, ^0.2.3, true", "0.3.0, ^0.2.3, false", "0.0.4, ^0.0.3, false",
        "1.3.0-rc.1, ^1.2.3, false"
  })
  void a_file_must_have_the_version_that_is_asked_for(String version, String wanted, boolean fits)
      throws IOException {
    write("sub.yaml", "version: " + version);
    Flow flow = root("{file: sub.yaml, version: " + wanted + "}");
    if (fits) {
      assertThat(compile(flow).toJson().toString()).contains(version);
    } else {
      assertThat(refusal(flow))
          .hasMessageContaining("Expected version " + wanted + ", but the file has " + version);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {file: sub.yaml, version: ~1.2} | or a range such as ^1.2.0
          {file: none.yaml} | There is no file
          {file: .} | There is no file
          {file: ../outside.yaml} | outside the root manifest's folder
          {file: ../none.yaml} | outside the root manifest's folder
          {file: link.yaml} | outside the root manifest's folder
          {file: /sub.yaml} | Expected a path relative to this file
          {file: root.yaml} | include each other in a cycle
          {file: back.yaml} | include each other in a cycle
          {file: bare.yaml} | Missing the required key 'version'
          """)
  void a_file_that_cannot_be_used_is_one_problem(String entry, String message) throws IOException {
    write("sub.yaml", SUB);
    write("bare.yaml", "description: No version.");
    write("back.yaml", SUB + ";flows: {again: {file: ./root.yaml}}");
    Files.createSymbolicLink(temporary.resolve("project/link.yaml"), write("../outside.yaml", SUB));
    assertThat(refusal(root(entry)).problems()).singleElement().asString().contains(message);
  }

  @Test
  void files_that_multiply_or_nest_exceed_the_limits() throws IOException {
    write("f0.yaml", SUB);
    for (int i = 1; i <= 25; i++) {
      write(
          "f" + i + ".yaml",
          SUB + ";flows: {a: {file: f%s.yaml}, b: {file: f%1$s.yaml}}".formatted(i - 1));
    }
    WritException large = refusal(root("{file: f25.yaml}"));
    assertThat(large.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    assertThat(large.problems())
        .singleElement()
        .asString()
        .contains("raise the limit manifestBytes");
    WritException deep = Manifests.refusal(root("{file: f3.yaml}"), Limits.defaults().nesting(8));
    assertThat(deep.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    assertThat(deep).hasMessageContaining("raise the limit nesting");
  }

  private Flow root(String entry) throws IOException {
    return Flow.read(
        write("root.yaml", "flows: {f: " + entry + "};steps: [{id: a, uses: flow:f}]"));
  }

  private Path write(String name, String lines) throws IOException {
    Path file = temporary.resolve("project").resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, Manifests.with(lines));
  }

  private static PlanValue compile(Flow flow) {
    return Manifests.compile(flow, Limits.defaults());
  }

  private static WritException refusal(Flow flow) {
    return Manifests.refusal(flow, Limits.defaults());
  }
}
