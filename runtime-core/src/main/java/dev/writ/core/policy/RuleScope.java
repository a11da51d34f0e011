package dev.writ.core.policy;

import dev.writ.core.document.TextForm;
import dev.writ.core.expr.Scope;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run as one layer of its policy sees it, with that layer's trust sets and no other's. */
public record RuleScope(RunFacts run, Given given, PolicyValue layer, Traces traces) {

  /** The variables of an expression about a call. Only a history rule has an earlier call. */
  Scope about(JsonValue input, @Nullable JsonObject earlier) {
    JsonObject variables =
        Json.object()
            .with(Rule.INPUT, input)
            .with(Rule.CONTEXT, given.context)
            .with(Rule.EARLIER, earlier);
    return new Scope() {
      @Override
      public Optional<JsonValue> variable(String name) {
        return variables.find(name);
      }

      @Override
      public TextForm textForm() {
        return run.behaviour().textForm();
      }

      @Override
      public boolean trusts(String set, String argument, JsonValue value) {
        return trustsAll(set, argument, ValuePath.items(value).toList());
      }
    };
  }

  /** What a tool's own word on one of its arguments makes of a call. */
  public Ruling judge(Tracing.Marked traced, JsonValue input) {
    List<JsonValue> values =
        traced.path().in(input).stream().filter(value -> value != JsonNull.NULL).toList();
    return trustsAll(traced.set(), traced.path().toString(), values)
        ? Ruling.ALLOWED
        : Ruling.ask("the tool's trace of %s to '%s'".formatted(traced.path(), traced.set()), null);
  }

  private TrustSet set(String name) {
    return layer
        .trustSet(name)
        .orElse(TrustSet.EMPTY)
        .plus(given.vouched.getOrDefault(name, List.of()));
  }

  private boolean trustsAll(String name, String argument, List<JsonValue> values) {
    TrustSet set = set(name);
    Successes seen = run.successes();
    boolean all = true;
    for (JsonValue value : values) {
      Optional<String> text = Texts.of(value);
      Optional<String> voucher =
          text.flatMap(whole -> seen.vouchers.of(whole, set, given, run.position()));
      traces.add(
          argument,
          value,
          name,
          voucher.isPresent(),
          () ->
              voucher
                  .or(
                      () ->
                          text.map(
                              whole -> seen.appearances.of(whole, run.given(), run.position())))
                  .orElse(TraceValue.NOWHERE + ", since it is no text or number"));
      all &= voucher.isPresent();
    }
    return all;
  }

  /**
   * Whether the run has since had a result that the layer's rules, or a tool's trace, could have
   * read.
   */
  public boolean isOutdated() {
    for (String tool : layer.toolsRead()) {
      if (run.successes().hasAfter(tool, run.position())) {
        return true;
      }
    }
    for (List<TrustSet.Results> sources : given.vouched.values()) {
      for (TrustSet.Results source : sources) {
        if (run.successes().hasAfter(source.tool(), run.position())) {
          return true;
        }
      }
    }
    return false;
  }
}
