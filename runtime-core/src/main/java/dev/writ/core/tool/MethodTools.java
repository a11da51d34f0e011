package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.json.JsonValue;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolMethod;
import dev.writ.tool.Tools;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The tools of one object's annotated methods. */
public record MethodTools(List<Tool<JsonValue>> all) implements Tools {
  /**
   * Two agents may each ask for an object's tools, and a name may be registered for only one tool.
   */
  private static final Cache<Object, Holder> KNOWN =
      Caffeine.newBuilder().weakKeys().weakValues().executor(Runnable::run).build();

  /** Each tool refers to this, so it stays known for as long as one of them is in use. */
  static final class Holder {
    final Object target;
    final List<Tool<JsonValue>> tools;

    Holder(Object target) {
      this.target = target;
      Map<String, Tool<JsonValue>> byName = new TreeMap<>();
      for (Method method : annotated(target.getClass())) {
        Tool<JsonValue> tool = new MethodTool(this, method).tool();
        if (byName.put(tool.name(), tool) != null) {
          throw misuse(
              "Two methods of %s are tools named %s. Give one another name in its @ToolMethod.",
              method.getDeclaringClass().getSimpleName(), tool.name());
        }
      }
      this.tools = List.copyOf(byName.values());
    }
  }

  public static Tools of(Object target) {
    List<Tool<JsonValue>> tools = KNOWN.get(target, Holder::new).tools;
    if (tools.isEmpty()) {
      throw misuse(
          "%s has no method with @ToolMethod. If it is a proxy of an interface, annotate the interface's methods.",
          target.getClass().getName());
    }
    return new MethodTools(tools);
  }

  /**
   * A proxy's or a subclass's method has no annotations of its own, so the nearest that has stands
   * for it.
   */
  private static Collection<Method> annotated(Class<?> type) {
    Map<List<Object>, Method> methods = new HashMap<>();
    for (Deque<Class<?>> queue = new ArrayDeque<>(List.of(type)); !queue.isEmpty(); ) {
      Class<?> next = queue.remove();
      Stream.of(next.getDeclaredMethods())
          .filter(method -> method.isAnnotationPresent(ToolMethod.class) && !method.isBridge())
          .forEach(
              method ->
                  methods.putIfAbsent(
                      List.of(method.getName(), List.of(method.getParameterTypes())), method));
      Stream.concat(Stream.ofNullable(next.getSuperclass()), Stream.of(next.getInterfaces()))
          .forEach(queue::add);
    }
    return methods.values();
  }

  @Override
  public Tools with(String name, UnaryOperator<Tool<JsonValue>> settings) {
    List<String> names = all.stream().map(Tool::name).toList();
    if (!names.contains(name)) {
      throw misuse("There is no tool %s among %s.", name, names);
    }
    return new MethodTools(
        all.stream().map(tool -> tool.name().equals(name) ? settings.apply(tool) : tool).toList());
  }

  @Override
  public void addTo(Registry registry) {
    all.forEach(registry::add);
  }
}
