package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.expr.Reference;
import dev.writ.core.policy.Declared;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Holds a flow's policy to the tools that are registered, since a misspelt name would protect
 * nothing.
 */
record PolicyNames(Map<String, Signature> registered, Reads reads) implements Declared {

  @Override
  public void tool(Field field, String name) {
    if (find(name).isEmpty()) {
      field.unknown(
          "tool",
          name,
          () ->
              registered.values().stream().filter(Signature::isTool).map(Signature::name).toList());
    }
  }

  private Optional<Signature> find(String tool) {
    return Optional.ofNullable(registered.get(tool)).filter(Signature::isTool);
  }

  @Override
  public void counter(Field field, String name) {
    field.oneOf("counter", Compiler.counters(registered));
  }

  @Override
  public void context(Field field, Reference path) {
    reads.context(field, path);
  }

  @Override
  public void input(Field field, String tool, List<JsonValue> keys, boolean number) {
    Shape shape =
        find(tool)
            .map(known -> Shape.of(known.input().document()).follow(field, tool + "'s input", keys))
            .orElse(Shape.ANY);
    if (number && !shape.admits("number") && !shape.admits("integer")) {
      field.report(
          "This is declared as %s, so it cannot be added up. Name a number."
              .formatted(String.join(" or ", shape.types())));
    }
  }

  @Override
  public void output(Field field, String tool, List<JsonValue> keys) {
    find(tool)
        .ifPresent(
            known -> Shape.of(known.output().document()).follow(field, tool + "'s output", keys));
  }
}
