package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.model.Model;
import dev.writ.model.ModelProvider;
import dev.writ.model.Prices;
import dev.writ.policy.SecretSource;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolProvider;
import dev.writ.verify.Arbiter;
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What has been registered: tools and steps by name, and implementations of SPIs. Immutable. */
public final class Catalog {
  public static final Catalog EMPTY = new Catalog();

  private static final Pattern NAME =
      Pattern.compile(
          "(?!(model|agent|flow|rule|undo|tool):)([a-z][A-Za-z0-9]{0,31}:)?[A-Za-z][A-Za-z0-9_./-]{0,199}");
  private static final List<Class<?>> SPIS =
      List.of(
          ModelProvider.class,
          SecretSource.class,
          Model.class,
          Prices.class,
          ToolProvider.class,
          Rule.class,
          Arbiter.class);

  private final Map<String, Component> parts = new HashMap<>();
  private final Map<String, Signature> signatures = new HashMap<>();
  private final Set<Provided> provided = new LinkedHashSet<>();
  private final List<Runnable> releases = new ArrayList<>();

  private record Provided(Class<?> spi, Object implementation) {}

  private Catalog() {}

  /** A catalog with these components too. */
  public Catalog plus(Collection<? extends Component> components) {
    Catalog more = new Catalog();
    more.parts.putAll(parts);
    more.signatures.putAll(signatures);
    more.provided.addAll(provided);
    more.releases.addAll(releases);
    components.forEach(component -> component.addTo(more.new Registrar()));
    return more;
  }

  private final class Registrar implements Component.Registry {
    @Override
    public void add(Tool<?> tool) {
      put(tool, own(ToolValue.class, tool).signature());
    }

    @Override
    public void add(Step<?> step) {
      StepValue<?> value = own(StepValue.class, step);
      put(step, value.signature());
      value.parts().forEach(part -> part.addTo(this));
    }

    @Override
    public <T> void provide(Class<T> spi, T implementation) {
      if (!SPIS.contains(spi)) {
        throw misuse("%s is not one of Writ's SPIs.", spi.getName());
      }
      if (spi == Rule.class) {
        RuleValue rule = own(RuleValue.class, (Rule) implementation);
        put(rule, rule.signature());
        rule.parts().forEach(part -> part.addTo(this));
      } else {
        provided.add(new Provided(spi, implementation));
      }
    }

    @Override
    public void onClose(Runnable release) {
      releases.add(release);
    }
  }

  private void put(Component part, Signature signature) {
    String name = signature.name();
    if (StepSpec.BUILT_IN.contains(name)
        || name.startsWith("writ.")
        || name.startsWith(Signature.RULE + "writ.")) {
      throw misuse("The name %s is Writ's own. Choose another.", name);
    }
    Component other = parts.putIfAbsent(name, part);
    if (other != null && !other.equals(part)) {
      throw misuse(
          "Two different components are named %s. Rename one, or register the same object in both places.",
          name);
    }
    signatures.put(name, signature);
  }

  private static <T> T own(Class<T> type, Component part) {
    if (!type.isInstance(part)) {
      throw misuse(
          "%s was not made by the factories of Tool or Step. Use those, or implement Component.",
          part.getClass().getName());
    }
    return type.cast(part);
  }

  /**
   * The names of the tools, steps and models that components add themselves, without what those
   * steps call.
   */
  public static List<String> namesOf(List<? extends Component> components) {
    List<String> names = new ArrayList<>();
    for (Component component : components) {
      Set<String> added = new TreeSet<>();
      component.addTo(
          new Component.Registry() {
            @Override
            public void add(Tool<?> tool) {
              added.add(tool.name());
            }

            @Override
            public void add(Step<?> step) {
              added.add(step.name());
            }

            @Override
            public <T> void provide(Class<T> spi, T implementation) {
              if (spi == Model.class) {
                added.add("model:" + ((Model) implementation).name());
              }
            }

            @Override
            public void onClose(Runnable release) {}
          });
      names.addAll(added);
    }
    return names.stream().distinct().toList();
  }

  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  public static String checkName(String name) {
    if (!isName(name)) {
      throw misuse(
          "A name starts with a letter and has up to 200 letters, digits and _ - . /, perhaps after a provider's prefix. Found '%s'.",
          name);
    }
    return name;
  }

  public Map<String, Signature> signatures() {
    return Collections.unmodifiableMap(signatures);
  }

  /** Everything that is registered, as {@link dev.writ.run.RunIndex#code()} names it. */
  public Set<String> code() {
    return signatures.values().stream()
        .map(Signature::code)
        .collect(Collectors.toUnmodifiableSet());
  }

  public @Nullable ToolValue<?> tool(String name) {
    return parts.get(name) instanceof ToolValue<?> tool ? PriceList.applied(this, tool) : null;
  }

  public @Nullable StepValue<?> step(String name) {
    return parts.get(name) instanceof StepValue<?> step ? step : null;
  }

  public @Nullable RuleValue rule(String name) {
    return parts.get(name) instanceof RuleValue rule ? rule : null;
  }

  /** Whether the name of this tool, step or model is registered for another one. */
  public boolean hasOtherThan(Component given) {
    Component registered = null;
    if (given instanceof Tool<?> tool) {
      registered = parts.get(tool.name());
    } else if (given instanceof Step<?> step) {
      registered = parts.get(step.name());
    } else if (given instanceof Model model) {
      registered = named(Model.class, Model::name, model.name()).orElse(null);
    }
    return registered != null && !registered.equals(given);
  }

  /** Refuses a flow that was made from another agent than the one that its step would run. */
  public void requireAgentsOf(FlowValue flow) {
    for (Step<?> agent : flow.code().toList()) {
      if (hasOtherThan(agent)) {
        throw misuse(
            "The %s that was given is not the registered one: its settings, or the objects of its model or tools, differ. A run can resume only with registered code, so pass the registered agent, or register this one under a name of its own.",
            agent.name());
      }
    }
  }

  /** The implementations of an SPI, in the order in which they were added. */
  public <T> List<T> all(Class<T> spi) {
    return provided.stream()
        .filter(one -> one.spi() == spi)
        .map(one -> spi.cast(one.implementation()))
        .toList();
  }

  /** The last implementation of an SPI that has this name. */
  public <T> Optional<T> named(Class<T> spi, Function<T, String> nameOf, String name) {
    return all(spi).stream()
        .filter(one -> nameOf.apply(one).equals(name))
        .reduce((earlier, later) -> later);
  }

  /** What to do when a runtime closes. */
  public List<Runnable> releases() {
    return Collections.unmodifiableList(releases);
  }
}
