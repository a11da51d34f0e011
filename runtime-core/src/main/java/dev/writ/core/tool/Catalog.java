package dev.writ.core.tool;

import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The tools and Java steps that a host has registered, by name. Immutable. */
public final class Catalog {
  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]{0,127}");

  private final Map<String, Component> parts = new HashMap<>();
  private final Map<String, Signature> signatures = new HashMap<>();

  public Catalog(List<Component> components) {
    Component.Registry registry =
        new Component.Registry() {
          @Override
          public void add(Tool<?> tool) {
            put(tool, own(ToolValue.class, tool).signature());
          }

          @Override
          public void add(Step<?> step) {
            StepValue<?> value = own(StepValue.class, step);
            put(step, value.signature());
            value.callable().forEach(this::add);
          }
        };
    components.forEach(component -> component.addTo(registry));
  }

  private void put(Component part, Signature signature) {
    String name = signature.name();
    if (name.equals("value") || name.equals("assert") || name.startsWith("writ.")) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The name " + name + " is Writ's own. Choose another.");
    }
    Component other = parts.putIfAbsent(name, part);
    if (other != null && !other.equals(part)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Two different tools or steps are named "
              + name
              + ". Rename one, or register the same object in both places.");
    }
    signatures.put(name, signature);
  }

  private static <T> T own(Class<T> type, Component part) {
    if (!type.isInstance(part)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          part.getClass().getName()
              + " was not made by the factories of Tool or Step. Use those, or implement Component.");
    }
    return type.cast(part);
  }

  static String checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A name starts with a letter and has up to 128 letters, digits, '_', '-' and '.'. Found '"
              + name
              + "'.");
    }
    return name;
  }

  public Map<String, Signature> signatures() {
    return Collections.unmodifiableMap(signatures);
  }

  public @Nullable ToolValue<?> tool(String name) {
    return parts.get(name) instanceof ToolValue<?> tool ? tool : null;
  }

  public @Nullable StepValue<?> step(String name) {
    return parts.get(name) instanceof StepValue<?> step ? step : null;
  }
}
