package dev.writ.core.plan;

import dev.writ.core.agent.Declarations;
import dev.writ.core.json.Schema;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.tool.EffectKind;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compiles manifests against a few signatures. */
final class Manifests {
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
          Signature.About.NOTHING);

  private static final Schema ANY = Schema.trusted(Json.object());

  static final Map<String, Signature> REGISTERED =
      Map.of(
          "pay", PAY,
          "look",
              new Signature(
                  "look",
                  EffectKind.READ,
                  "",
                  ANY,
                  ANY,
                  List.of(),
                  false,
                  List.of(),
                  Signature.About.NOTHING),
          "settle",
              new Signature(
                  "settle",
                  null,
                  "2",
                  ANY,
                  ANY,
                  List.of(),
                  false,
                  List.of("pay"),
                  Signature.About.NOTHING));

  private Manifests() {}

  static PlanValue compile(String text) {
    return compile(Flow.parse(text), Limits.defaults());
  }

  static PlanValue compile(Flow flow, Limits limits) {
    return Compiler.compile(
        (FlowValue) flow,
        REGISTERED,
        Declarations.sections(Declarations.catalog(List.of())),
        limits);
  }

  /** A manifest with these lines, parted by semicolons, and whatever else is required. */
  static String with(String lines) {
    String text = "\n" + lines.replace(";", "\n");
    return Stream.of("writ: 1", "name: test", "steps: [{id: a, uses: value}]")
        .filter(line -> !text.contains("\n" + line.substring(0, line.indexOf(' '))))
        .collect(Collectors.joining("\n", text.substring(1) + "\n", ""));
  }
}
