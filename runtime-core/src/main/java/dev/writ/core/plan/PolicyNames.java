package dev.writ.core.plan;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Reference;
import dev.writ.core.policy.Declared;
import dev.writ.core.policy.PolicyReader;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Tracing;
import dev.writ.core.shell.Tags;
import dev.writ.core.shell.Wildcard;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a policy to the tools that are registered, since a misspelt name would protect nothing.
 *
 * @param reads of its flow. A ceiling has none: it serves many flows, which may declare further
 *     tools.
 * @param isRoot whether that flow's inputs are those that the host gives
 */
public record PolicyNames(Map<String, Signature> registered, @Nullable Reads reads, boolean isRoot)
    implements Declared {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyNames.class);

  /**
   * Checks a ceiling against those of the tools that it names which a host has.
   *
   * @throws WritException {@code invalid_policy}, with every problem
   */
  public static void checkCeiling(PolicyValue ceiling, Map<String, Signature> registered) {
    PolicyReader reader =
        new PolicyReader(Expression.MAX_NESTING, new PolicyNames(registered, null, true));
    Document.of("the ceiling", ceiling.toJson()).check(ErrorCode.INVALID_POLICY, reader::read);
  }

  private Stream<Signature> tools() {
    return registered.values().stream()
        .filter(Signature::isTool)
        .sorted(Comparator.comparing(Signature::name));
  }

  private Optional<Signature> find(String tool) {
    return Optional.ofNullable(registered.get(tool)).filter(Signature::isTool);
  }

  @Override
  public void tool(Field field, String name) {
    if (reads != null && find(name).isEmpty()) {
      field.unknown("tool", name, () -> tools().map(Signature::name).toList());
    } else if (find(name).isEmpty()) {
      // Names such as git.push and git.pull are near too, so this cannot be refused.
      String hint = Names.hint(name, tools().map(Signature::name).toList());
      if (!hint.isEmpty()) {
        LOG.warn("The ceiling names the tool '{}', which is not registered.{}", name, hint);
      }
    }
  }

  /** A tag that no tool has may be an observed tool's, so only a near miss is refused. */
  @Override
  public void action(Field field, String tag) {
    List<String> own = tools().flatMap(tool -> tool.actions().stream()).toList();
    if (reads != null && isCustom(tag) && !own.contains(tag) && !Names.hint(tag, own).isEmpty()) {
      field.unknown("action", tag, own);
    }
  }

  /** Commands have the other tags too, by what they do. */
  private static boolean isCustom(String tag) {
    return !Tags.ALL.contains(tag) && !Tags.EVIDENCE.contains(tag);
  }

  private static boolean selects(String selector, Signature tool) {
    return selector.startsWith(ACTION)
        ? tool.actions().stream().anyMatch(tag -> isCustom(tag) && selector.equals(ACTION + tag))
        : Wildcard.matches(selector, tool.name());
  }

  @Override
  public void counter(Field field, String name) {
    if (reads != null || !Names.hint(name, Compiler.counters(Map.of())).isEmpty()) {
      field.oneOf("counter", Compiler.counters(registered));
    }
  }

  @Override
  public Set<String> vouchedSets() {
    return registered.values().stream()
        .flatMap(tool -> tool.about().tracing().vouched().stream())
        .map(Tracing.Marked::set)
        .collect(Collectors.toSet());
  }

  @Override
  public JsonObject context(Field field, List<JsonValue> keys) {
    return given(field, RunContext.KEY, keys);
  }

  @Override
  public JsonObject inputs(Field field, List<JsonValue> keys) {
    if (!isRoot) {
      field.report(
          "A sub-flow's inputs come from its caller, and may hold anything. Trust the context here, or move the set and its rules to the root flow.");
      return JsonObject.EMPTY;
    }
    return given(field, "inputs", keys);
  }

  private JsonObject given(Field field, String root, List<JsonValue> keys) {
    List<Shape> found =
        reads == null
            ? List.of()
            : reads.follow(
                field, Reads.Site.of(null), new Reference(Reference.Source.VARIABLE, root, keys));
    return found.isEmpty() ? JsonObject.EMPTY : found.get(0).schema();
  }

  @Override
  public JsonObject input(Field field, String tool, List<JsonValue> keys) {
    List<Signature> selected =
        (tool.contains("*") || tool.startsWith(ACTION)) && reads != null
            ? tools().filter(one -> selects(tool, one)).toList()
            : find(tool).stream().toList();
    if (selected.isEmpty()
        || (selected.size() > 1
            && selected.stream().anyMatch(one -> Shape.of(one.input().document()).mayHave(keys)))) {
      return JsonObject.EMPTY;
    }
    return Shape.of(selected.get(0).input().document())
        .follow(field, selected.get(0).name() + "'s input", keys)
        .schema();
  }

  @Override
  public JsonObject output(Field field, String tool, List<JsonValue> keys) {
    return find(tool)
        .map(
            known ->
                Shape.of(known.output().document())
                    .follow(field, tool + "'s output", keys)
                    .schema())
        .orElse(JsonObject.EMPTY);
  }

  /**
   * Checks what a tool's own code says about trust against its schemas.
   *
   * @throws WritException {@code invalid_use}
   */
  public static void checkTracing(Signature tool) {
    PolicyNames own = new PolicyNames(Map.of(tool.name(), tool), null, true);
    Tracing tracing = tool.about().tracing();
    Document.of("tool " + tool.name(), JsonObject.EMPTY)
        .check(
            ErrorCode.INVALID_USE,
            field -> {
              tracing
                  .traced()
                  .forEach(
                      one -> leaf(field, one, own.input(field, tool.name(), one.path().asKeys())));
              tracing
                  .vouched()
                  .forEach(
                      one -> leaf(field, one, own.output(field, tool.name(), one.path().asKeys())));
              return tracing;
            });
  }

  private static void leaf(Field field, Tracing.Marked marked, JsonObject schema) {
    Shape shape = Shape.of(schema);
    Shape item = shape.types().contains("array") ? shape.item() : shape;
    if (item.types().contains("object")) {
      field.report(
          marked.path()
              + " is an object, and only texts and numbers can be trusted. Mark one of its members.");
    }
  }
}
