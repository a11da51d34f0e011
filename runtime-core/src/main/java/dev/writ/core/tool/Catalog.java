package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.internal.VersionedRegistry;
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
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has been registered: tools and steps by name, and implementations of SPIs. A name leads to
 * its current version in the host's catalog, and to the pinned one in a run's. Immutable.
 */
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

  /** Whatever was registered under each name, whether as current or as previous. */
  private final Map<String, List<Component>> versions = new HashMap<>();

  private final Set<Provided> provided = new LinkedHashSet<>();
  private final Set<Provided> providedBefore = new LinkedHashSet<>();
  private final List<Runnable> releases = new ArrayList<>();
  private UnaryOperator<ToolValue<?>> interceptor = UnaryOperator.identity();

  private record Provided(Class<?> spi, Object implementation) {}

  private Catalog() {}

  private Catalog copy() {
    Catalog copy = new Catalog();
    copy.parts.putAll(parts);
    copy.signatures.putAll(signatures);
    copy.versions.putAll(versions);
    copy.provided.addAll(provided);
    copy.providedBefore.addAll(providedBefore);
    copy.releases.addAll(releases);
    copy.interceptor = interceptor;
    return copy;
  }

  /** A catalog with these components too. */
  public Catalog plus(Collection<? extends Component> components) {
    Catalog more = copy();
    components.forEach(component -> component.addTo(more.new Registrar(false)));
    return more;
  }

  /** A catalog in which the names of these tools and steps lead to them, registered or not. */
  public Catalog using(Collection<? extends Component> chosen) {
    Catalog other = copy();
    chosen.forEach(other::use);
    return other;
  }

  /**
   * A catalog that gives out each tool only as this function changes it. So does every catalog that
   * is made from it, also for the tools that are added later.
   */
  public Catalog intercepting(UnaryOperator<ToolValue<?>> change) {
    Catalog other = copy();
    other.interceptor = change;
    return other;
  }

  /** A catalog in which each name leads to the version with that signature, if there is one. */
  public Catalog pinnedTo(Map<String, Signature> pinned) {
    Catalog other = copy();
    for (Signature then : pinned.values()) {
      version(then)
          .map(part -> part instanceof ToolValue<?> tool ? tool.pinnedTo(then.input()) : part)
          .ifPresent(other::use);
    }
    return other;
  }

  private Optional<Component> version(Signature pinned) {
    return Stream.concat(
            Stream.ofNullable(parts.get(pinned.name())), versions(pinned.name()).stream())
        .filter(part -> signatureOf(part).version().equals(pinned.version()))
        .findFirst();
  }

  /** Whether a run that pinned this signature can go on with what is here. */
  public boolean serves(Signature pinned) {
    return version(pinned)
        .filter(part -> pinned.breakingChange(signatureOf(part)).isEmpty())
        .isPresent();
  }

  /** Whatever was registered under this name, as current or as previous. */
  public List<Component> versions(String name) {
    return versions.getOrDefault(name, List.of());
  }

  private void use(Component part) {
    Signature signature = signatureOf(part);
    parts.put(signature.name(), part);
    signatures.put(signature.name(), signature);
  }

  private static Signature signatureOf(Component part) {
    return part instanceof ToolValue<?> tool
        ? tool.signature()
        : part instanceof RuleValue rule ? rule.signature() : ((StepValue<?>) part).signature();
  }

  private final class Registrar implements VersionedRegistry {
    private final boolean isPrevious;

    Registrar(boolean isPrevious) {
      this.isPrevious = isPrevious;
    }

    @Override
    public void add(Tool<?> tool) {
      put(own(ToolValue.class, tool), isPrevious);
    }

    @Override
    public void add(Step<?> step) {
      StepValue<?> value = own(StepValue.class, step);
      put(value, isPrevious);
      value.parts().forEach(part -> part.addTo(this));
    }

    @Override
    public void addPrevious(Component component) {
      component.addTo(new Registrar(true));
    }

    @Override
    public <T> void provide(Class<T> spi, T implementation) {
      if (!SPIS.contains(spi)) {
        throw misuse("%s is not one of Writ's SPIs.", spi.getName());
      }
      if (spi == Rule.class) {
        RuleValue rule = own(RuleValue.class, (Rule) implementation);
        put(rule, isPrevious);
        rule.parts().forEach(part -> part.addTo(this));
      } else {
        (isPrevious ? providedBefore : provided).add(new Provided(spi, implementation));
      }
    }

    @Override
    public void onClose(Runnable release) {
      releases.add(release);
    }
  }

  private void put(Component part, boolean isPrevious) {
    Signature signature = signatureOf(part);
    String name = signature.name();
    if (StepSpec.BUILT_IN.contains(name)
        || name.startsWith("writ.")
        || name.startsWith(Signature.RULE + "writ.")) {
      throw misuse("The name %s is Writ's own. Choose another.", name);
    }
    if (!isPrevious) {
      Component other = parts.putIfAbsent(name, part);
      if (other != null && !other.equals(part)) {
        throw misuse(
            "Two different components are named %s. Rename one, register the same object in both places, or register the older one with Component.previous.",
            name);
      }
      signatures.put(name, signature);
    }
    List<Component> known = versions(name);
    if (known.contains(part)) {
      return;
    }
    // Agents and models have no version. A run tells them apart by their settings.
    if (!name.startsWith(Signature.AGENT)
        && !signature.isModel()
        && known.stream()
            .anyMatch(other -> signatureOf(other).version().equals(signature.version()))) {
      throw misuse(
          "Two different components named %s have the version '%s', so a run could not tell which is its own. Give the newer one another version, or register the same object in both places.",
          name, signature.version());
    }
    versions.put(name, Stream.concat(known.stream(), Stream.of(part)).toList());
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
          new VersionedRegistry() {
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
            public void addPrevious(Component previous) {}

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

  /** Every version that is registered, as {@link dev.writ.run.RunIndex#code()} names it. */
  public Set<String> code() {
    return versions.values().stream()
        .flatMap(List::stream)
        .map(part -> signatureOf(part).code())
        .collect(Collectors.toUnmodifiableSet());
  }

  public @Nullable ToolValue<?> tool(String name) {
    return parts.get(name) instanceof ToolValue<?> tool
        ? PriceList.applied(this, interceptor.apply(tool))
        : null;
  }

  public @Nullable StepValue<?> step(String name) {
    return parts.get(name) instanceof StepValue<?> step ? step : null;
  }

  public @Nullable RuleValue rule(String name) {
    return parts.get(name) instanceof RuleValue rule ? rule : null;
  }

  /** Whether the name of this tool, step or model is registered only for others. */
  public boolean hasOtherThan(Component given) {
    List<? extends Component> registered = List.of();
    if (given instanceof Tool<?> tool) {
      registered = versions(tool.name());
    } else if (given instanceof Step<?> step) {
      registered = versions(step.name());
    } else if (given instanceof Model model) {
      registered =
          all(Model.class).stream().filter(one -> one.name().equals(model.name())).toList();
    }
    return !registered.isEmpty() && !registered.contains(given);
  }

  /** The name of a tool or step that these components add, and that is not the current one. */
  public Optional<String> firstOther(List<Component> components) {
    return new TreeMap<>(EMPTY.plus(components).parts)
        .entrySet().stream()
            .filter(part -> !part.getValue().equals(parts.get(part.getKey())))
            .map(Map.Entry::getKey)
            .findFirst();
  }

  /** The implementations of an SPI: the previous ones, and then the others as they were added. */
  public <T> List<T> all(Class<T> spi) {
    return only(
        spi,
        Stream.concat(
            providedBefore.stream().filter(one -> !provided.contains(one)), provided.stream()));
  }

  /** The implementations of an SPI without the previous ones. */
  public <T> List<T> current(Class<T> spi) {
    return only(spi, provided.stream());
  }

  private static <T> List<T> only(Class<T> spi, Stream<Provided> candidates) {
    return candidates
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
