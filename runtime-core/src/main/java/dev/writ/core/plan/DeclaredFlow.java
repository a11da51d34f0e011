package dev.writ.core.plan;

import dev.writ.core.document.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The root flow or a sub-flow as it was written, with the flows that it can name. */
final class DeclaredFlow {
  private final String path;
  private final @Nullable DeclaredFlow outer;
  private final @Nullable Field body;
  private final Map<String, DeclaredFlow> flows = new TreeMap<>();

  DeclaredFlow(Field root) {
    this("", null, root);
  }

  private DeclaredFlow(String path, @Nullable DeclaredFlow outer, @Nullable Field body) {
    this.path = path;
    this.outer = outer;
    this.body = body;
  }

  /**
   * A flow that could not be read has no body. It keeps its name, so that its uses are no error.
   */
  DeclaredFlow declare(String name, @Nullable Field flow) {
    DeclaredFlow inner = new DeclaredFlow(outer == null ? name : path + "/" + name, this, flow);
    flows.put(name, inner);
    return inner;
  }

  /** The names that lead from the root to this flow. */
  String path() {
    return path;
  }

  Optional<Field> body() {
    return Optional.ofNullable(body);
  }

  Map<String, DeclaredFlow> flows() {
    return flows;
  }

  /** This flow and every flow declared within it. */
  List<DeclaredFlow> all() {
    List<DeclaredFlow> all = new ArrayList<>(List.of(this));
    for (int i = 0; i < all.size(); i++) {
      all.addAll(all.get(i).flows.values());
    }
    return all;
  }

  /** The nearest flow of that name: this flow's own, or one beside or above it. */
  Optional<DeclaredFlow> find(String name) {
    return scopes().map(scope -> scope.flows.get(name)).filter(Objects::nonNull).findFirst();
  }

  List<String> visible() {
    return scopes().flatMap(scope -> scope.flows.keySet().stream()).distinct().toList();
  }

  /** The paths of the flows that its steps use, each with the first {@code uses} that names it. */
  Map<String, Field> callees() {
    Map<String, Field> callees = new LinkedHashMap<>();
    for (Field step : body == null ? List.<Field>of() : body.items("steps")) {
      step.find("uses", Field::text)
          .flatMap(StepSpec::flowName)
          .flatMap(this::find)
          .ifPresent(callee -> callees.putIfAbsent(callee.path, step.at("uses")));
    }
    return callees;
  }

  private Stream<DeclaredFlow> scopes() {
    return Stream.iterate(this, Objects::nonNull, scope -> scope.outer);
  }
}
