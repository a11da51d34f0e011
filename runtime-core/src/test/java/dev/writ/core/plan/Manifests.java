package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.core.agent.Declarations;
import dev.writ.core.json.Schema;
import dev.writ.core.tool.Catalog;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.tool.EffectKind;
import dev.writ.tool.ToolCall;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compiles manifests against a few signatures. */
final class Manifests {
  private static final Signature.About UNDESCRIBED =
      new Signature.About("", "", Set.of(), null, null, null);

  static final Signature PAY =
      new Signature(
          "pay",
          EffectKind.ONCE,
          "",
          Schema.of(
              Json.parse(
                  """
                  {"type": "object", "additionalProperties": false, "required": ["to"],
                   "properties": {"to": {"type": "string"}, "cents": {"type": "integer"},
                                  "tags": {"type": "array", "items": {"type": "string"}}}}
                  """)),
          Schema.of(
              Json.parse(
                  """
                  {"type": "object", "additionalProperties": false,
                   "properties": {"receipt": {"type": "string"}}}
                  """)),
          List.of("spend"),
          true,
          List.of(),
          UNDESCRIBED);

  private static final Schema ANY = Schema.trusted(Json.object());

  static final Map<String, Signature> REGISTERED =
      Map.of(
          "pay", PAY,
          "look",
              new Signature(
                  "look", EffectKind.READ, "", ANY, ANY, List.of(), false, List.of(), UNDESCRIBED),
          "settle",
              new Signature(
                  "settle", null, "2", ANY, ANY, List.of(), false, List.of("pay"), UNDESCRIBED));

  private static final Catalog MODELS =
      Declarations.catalog(
          List.of(Model.of("main", new Unasked()), Model.of("spare", new Unasked())));

  private record Unasked() implements ModelClient {
    @Override
    public String model() {
      return "unasked";
    }

    @Override
    public ModelReply complete(ModelRequest request, ToolCall call) {
      throw new AssertionError("Compiling must call no model.");
    }
  }

  private Manifests() {}

  static PlanValue compile(String text) {
    return compile(Flow.parse(text), Limits.defaults());
  }

  static PlanValue compile(Flow flow, Limits limits) {
    Map<String, Signature> signatures = new HashMap<>(MODELS.signatures());
    signatures.putAll(REGISTERED);
    return Compiler.compile((FlowValue) flow, signatures, Declarations.sections(MODELS), limits);
  }

  static WritException refusal(Flow flow, Limits limits) {
    return catchThrowableOfType(WritException.class, () -> compile(flow, limits));
  }

  /** Asserts that the lines have exactly one problem, which has a place and this message. */
  static void assertOneProblem(String lines, String message) {
    WritException e = refusal(Flow.parse(with(lines)), Limits.defaults());
    assertThat(e).hasMessageContaining(message);
    assertThat(e.problems()).singleElement().matches(problem -> problem.line() > 0);
  }

  /** A manifest with these lines, parted by semicolons, and whatever else is required. */
  static String with(String lines) {
    String text = "\n" + lines.replace(";", "\n");
    return Stream.of("writ: 1", "name: test", "steps: [{id: a, uses: value}]")
        .filter(line -> !text.contains("\n" + line.substring(0, line.indexOf(' '))))
        .collect(Collectors.joining("\n", text.substring(1) + "\n", ""));
  }
}
