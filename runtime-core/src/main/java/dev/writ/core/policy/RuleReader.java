package dev.writ.core.policy;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.expr.Expression;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks a policy's rules and limits as written, and gives the normal form of each. */
final class RuleReader {
  static final String LIMITS = "limits";

  private static final List<String> ABOUT_APPROVAL =
      List.of("expires", "role", "approvers", "notBy", "remind", "escalate");
  private static final List<String> OF_A_RULE = List.of("when", "unless", "because");
  private static final List<String> OF_A_LIMIT =
      List.of("name", "when", "sum", "counter", "per", "within", "max", "over", "because");

  private static final int MAX_APPROVERS = 20;

  private static final Pattern ROLE =
      Pattern.compile("[^\\p{C}\\p{Z},]([^\\p{C},]{0,126}[^\\p{C}\\p{Z},])?");
  private static final Pattern REASON = Pattern.compile("(?s)(?=.*\\S).{1,2000}");

  private final RuleExpressions expressions;
  private final Declared declared;

  RuleReader(RuleExpressions expressions) {
    this.expressions = expressions;
    this.declared = expressions.declared();
  }

  JsonObject rule(Field rule, Ruling.Decision decision) {
    if (rule.value() instanceof JsonObject) {
      return mapping(rule, decision);
    }
    if (rule.value() instanceof JsonString text && text.value().contains(":")) {
      Selector.Kind kind = Selector.Kind.of(text.value()).orElse(null);
      if (kind != null) {
        return target(rule, kind, kind.nameIn(text.value()));
      }
      rule.unknown("kind of rule", text.value().split(":", 2)[0], Selector.KINDS);
    } else {
      rule.expected(
          "a rule: tool:GLOB, action:TAG, command-prefix:TEXT, or a mapping with one of those keys");
    }
    return JsonObject.EMPTY;
  }

  private JsonObject mapping(Field rule, Ruling.Decision decision) {
    boolean asks = decision == Ruling.Decision.ASK;
    rule.allow(
        Stream.of(Selector.KINDS, OF_A_RULE, asks ? ABOUT_APPROVAL : List.<String>of())
            .flatMap(List::stream)
            .toList());
    JsonObject normal =
        selector(rule, "A rule has exactly one of 'tool', 'action' and 'command-prefix'.");
    String tool = toolOf(normal);
    return settings(rule, normal)
        .with("unless", rule.find("unless").map(unless -> unless(unless, tool)).orElse(null));
  }

  private JsonObject selector(Field entry, String otherwise) {
    List<Selector.Kind> kinds =
        Stream.of(Selector.Kind.values()).filter(kind -> entry.has(kind.key())).toList();
    if (kinds.size() != 1) {
      entry.report(otherwise);
      return JsonObject.EMPTY;
    }
    Field field = entry.at(kinds.get(0).key());
    return field.text().map(name -> target(field, kinds.get(0), name)).orElse(JsonObject.EMPTY);
  }

  private JsonObject target(Field field, Selector.Kind kind, String name) {
    boolean isExact = Selector.check(field, kind, name) && !name.contains("*");
    if (isExact && kind == Selector.Kind.TOOL) {
      declared.tool(field, name);
    } else if (isExact && kind == Selector.Kind.ACTION) {
      declared.action(field, name);
    }
    return Json.object().with(kind.key(), name);
  }

  /** The tool, wildcard or action that a selector names, or else a name that no tool has. */
  private static String toolOf(JsonObject selector) {
    return selector
        .find(Selector.Kind.TOOL.key())
        .map(JsonValue::asText)
        .or(
            () ->
                selector
                    .find(Selector.Kind.ACTION.key())
                    .map(tag -> Declared.ACTION + tag.asText()))
        .orElse("");
  }

  /** Adds what rules and limits both have. */
  private JsonObject settings(Field entry, JsonObject normal) {
    Optional<Duration> expires = entry.find("expires", Durations::read);
    return normal
        .with(
            "when",
            entry
                .find("when", when -> expressions.read(when, toolOf(normal), null))
                .map(Expression::text)
                .orElse(null))
        .with(
            "because",
            entry
                .find("because", why -> why.text(REASON, "a reason of 1 to 2,000 characters"))
                .map(String::strip)
                .orElse(null))
        .with("expires", expires.map(Durations::format).orElse(null))
        .with("role", entry.find("role", RuleReader::role).orElse(null))
        .with(
            "approvers",
            entry
                .find("approvers", people -> people.whole(1, MAX_APPROVERS))
                .filter(people -> people > 1)
                .orElse(null))
        .with(
            "notBy",
            entry.find("notBy", who -> who.oneOf("choice", Set.of("starter"))).orElse(null))
        .with("remind", entry.find("remind", every -> before(expires, every)).orElse(null))
        .with(
            "escalate",
            entry.find("escalate").map(escalate -> escalation(escalate, expires)).orElse(null));
  }

  private static Optional<String> role(Field role) {
    return role.text(
        ROLE, "the name of one role, such as supervisor, with no comma or surrounding space");
  }

  private static JsonObject escalation(Field escalate, Optional<Duration> expires) {
    escalate.allow("after", "to");
    return Json.object()
        .with(
            "after",
            escalate.require("after").flatMap(after -> before(expires, after)).orElse(null))
        .with("to", escalate.require("to").flatMap(RuleReader::role).orElse(null));
  }

  private static Optional<String> before(Optional<Duration> expires, Field field) {
    Optional<Duration> time = Durations.read(field);
    if (time.isPresent() && expires.isPresent() && time.get().compareTo(expires.get()) >= 0) {
      field.report(
          "The approval expires before this. Give a shorter time here, or a longer 'expires'.");
    }
    return time.map(Durations::format);
  }

  private JsonObject unless(Field unless, String tool) {
    unless.allow("after", "same", "where");
    String after = unless.require("after").flatMap(this::oneTool).orElse("");
    List<String> same = new ArrayList<>();
    for (Field argument : oneOrMany(unless, "same")) {
      argument
          .text()
          .ifPresent(
              name -> {
                same.add(name);
                Stream.of(tool, after)
                    .forEach(both -> declared.input(argument, both, List.of(Json.from(name))));
              });
    }
    return Json.object()
        .with("after", after)
        .with("same", same.isEmpty() ? null : same)
        .with(
            "where",
            unless
                .find("where", where -> expressions.read(where, tool, after))
                .map(Expression::text)
                .orElse(null));
  }

  private Optional<String> oneTool(Field field) {
    Optional<String> name = field.text(Selector.TAG, "the name of one tool, with no wildcard");
    name.ifPresent(tool -> declared.tool(field, tool));
    return name;
  }

  private static List<Field> oneOrMany(Field entry, String key) {
    return entry
        .find(key)
        .map(field -> field.value() instanceof JsonArray ? field.items() : List.of(field))
        .orElse(List.of());
  }

  List<JsonObject> limits(List<Field> limits) {
    Set<String> names = new HashSet<>();
    List<JsonObject> normal = new ArrayList<>();
    for (Field limit : limits) {
      limit.allow(
          Stream.of(Selector.KINDS, OF_A_LIMIT, ABOUT_APPROVAL).flatMap(List::stream).toList());
      if (limit.value() instanceof JsonObject) {
        Optional<String> name =
            limit
                .require("name")
                .flatMap(
                    text ->
                        text.text(
                            TrustReader.NAME,
                            "a name of up to 128 ASCII letters, digits, _ . and -"));
        if (name.isPresent() && !names.add(name.get())) {
          limit.reportOn(
              "name", "Another limit has this name, and the two would count together. Rename one.");
        }
        normal.add(limit(limit).with("name", name.orElse("")));
      }
    }
    return normal;
  }

  private JsonObject limit(Field limit) {
    boolean byCounterAlone = limit.has("counter") && Selector.KINDS.stream().noneMatch(limit::has);
    JsonObject normal =
        byCounterAlone
            ? JsonObject.EMPTY
            : selector(
                limit,
                "A limit has one of 'tool', 'action' and 'command-prefix', or a 'counter', or both.");
    String tool = toolOf(normal);
    if (limit.has("sum")) {
      limit.reportOn("counter", "A limit adds up either 'sum' or a 'counter'. Remove one.");
    }
    List<String> per =
        oneOrMany(limit, "per").stream().flatMap(part -> key(part, tool).stream()).toList();
    Limit.Over over = over(limit);
    return settings(limit, normal)
        .with("sum", limit.find("sum", sum -> amount(sum, tool)).orElse(null))
        .with("counter", limit.find("counter", this::counter).orElse(null))
        .with("per", per.isEmpty() ? null : per)
        .with("within", limit.find("within", Durations::read).map(Durations::format).orElse(null))
        .with(
            "max",
            limit
                .require("max")
                .flatMap(max -> max(max, limit.has("sum") || limit.has("counter")))
                .orElse(null))
        .with("over", over == Limit.Over.DENY ? null : over.toString());
  }

  private static Limit.Over over(Field limit) {
    Limit.Over over =
        limit
            .find("over", word -> word.choice("choice", List.of(Limit.Over.values())))
            .orElse(Limit.Over.DENY);
    if (over == Limit.Over.WAIT && !limit.has("within")) {
      limit.reportOn(
          "over",
          "This limit counts for ever, so a call could wait for ever. Give it 'within', or let it deny or ask.");
    }
    for (String key : over == Limit.Over.ASK ? List.<String>of() : ABOUT_APPROVAL) {
      limit.reportOn(
          key,
          "This is about an approval, and the limit asks for none. Add 'over: ask', or remove this.");
    }
    return over;
  }

  private static Optional<JsonValue> max(Field max, boolean sums) {
    return max.value() instanceof JsonNumber most
            && Limit.isAmount(most.value())
            && (sums || most.value().scale() <= 0)
        ? Optional.of(most)
        : max.expected(
            sums
                ? "a number that is not negative"
                : "a whole number of calls, since the limit has no 'sum' or 'counter'");
  }

  private Optional<String> counter(Field field) {
    Optional<String> name =
        field.text(Selector.TAG, "the name of a budget's counter, such as money");
    if (name.filter(Set.of(Budget.TIME, Budget.STEPS)::contains).isPresent()) {
      field.report(
          "No call reserves this counter, so a limit cannot hold it. Put it in the budget.");
    } else {
      name.ifPresent(counter -> declared.counter(field, counter));
    }
    return name;
  }

  private Optional<String> amount(Field field, String tool) {
    return field.value() instanceof JsonString
        ? expressions.amount(field, tool).map(Expression::text)
        : field.expected("an expression, such as input.euros");
  }

  private Optional<String> key(Field field, String tool) {
    Optional<Expression> part =
        field.value() instanceof JsonString
            ? expressions.read(field, tool, null)
            : field.expected("an expression, such as context.customer");
    if (part.filter(found -> found.references().isEmpty()).isPresent()) {
      field.report(
          "This is the same for every call. Read 'input' or 'context' here, or leave out 'per'.");
    }
    return part.map(Expression::text);
  }
}
