package dev.writ.core.plan;

import dev.writ.flow.Exposure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The report, as {@link Exposures} works it out. */
record ExposureValue(List<Exposure.Write> writes, Map<String, Exposure.Bound> unasked)
    implements Exposure {

  record WriteValue(
      String step,
      String tool,
      List<String> sources,
      Map<String, List<String>> traced,
      List<Exposure.Guard> guards,
      List<String> rules)
      implements Exposure.Write {

    @Override
    public String toString() {
      List<String> lines =
          new ArrayList<>(
              List.of("%s in step %s%s".formatted(tool, step, isOpen() ? ": open" : "")));
      lines.add("outside text: " + listed(sources, "none"));
      lines.add(
          "traced: "
              + listed(
                  traced.entrySet().stream()
                      .map(one -> one.getKey() + " to " + String.join(" and ", one.getValue()))
                      .toList(),
                  "nothing"));
      lines.add("always before it: " + listed(guards, "nothing"));
      rules.forEach(rule -> lines.add("  " + rule));
      return String.join("\n  ", lines);
    }
  }

  /** With no amount it is unbounded, or else unknown. */
  record BoundValue(Optional<BigDecimal> amount, boolean isUnbounded) implements Exposure.Bound {
    static final BoundValue UNBOUNDED = new BoundValue(Optional.empty(), true);
    static final BoundValue UNKNOWN = new BoundValue(Optional.empty(), false);
    static final BoundValue ZERO = of(BigDecimal.ZERO);

    static BoundValue of(BigDecimal amount) {
      return new BoundValue(Optional.of(amount), false);
    }

    BoundValue plus(BoundValue other) {
      return new BoundValue(
          amount.flatMap(own -> other.amount.map(own::add)), isUnbounded || other.isUnbounded);
    }

    BoundValue atMost(BigDecimal most) {
      return of(amount.map(most::min).orElse(most));
    }

    @Override
    public String toString() {
      return amount
          .map(known -> Json.from(known).toString())
          .orElse(isUnbounded ? "unbounded" : "unknown");
    }
  }

  private static String listed(List<?> items, String none) {
    return items.isEmpty()
        ? none
        : items.stream().map(Object::toString).collect(Collectors.joining(", "));
  }

  @Override
  public JsonObject toJson() {
    return Json.object()
        .with(
            "writes",
            writes.stream()
                .map(
                    write ->
                        Json.object()
                            .with("step", write.step())
                            .with("tool", write.tool())
                            .with("sources", write.sources())
                            .with("traced", write.traced())
                            .with(
                                "guards",
                                write.guards().stream().map(Exposure.Guard::name).toList())
                            .with("rules", write.rules())
                            .with("open", write.isOpen()))
                .toList())
        .with(
            "unasked",
            PlanValue.mapValues(
                unasked,
                bound -> bound.amount().map(Json::from).orElse(Json.from(bound.toString()))));
  }

  @Override
  public String toString() {
    String spending =
        listed(
            unasked.entrySet().stream().map(one -> one.getKey() + " " + one.getValue()).toList(),
            "nothing");
    return Stream.concat(
            writes.isEmpty()
                ? Stream.of("No step can write.")
                : writes.stream().map(Object::toString),
            Stream.of("With nobody asked, one run can spend: " + spending))
        .collect(Collectors.joining("\n"));
  }
}
