package dev.writ.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.constructors;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.CompositeArchRule;
import dev.writ.Writ;
import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.knowledge.MemoryStore;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.policy.SecretSource;
import dev.writ.server.Transport;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Inbox;
import dev.writ.spi.Journal;
import dev.writ.spi.Nodes;
import dev.writ.spi.Relay;
import dev.writ.spi.Store;
import dev.writ.spi.Transaction;
import dev.writ.testkit.Recordings;
import dev.writ.tool.ToolProvider;
import dev.writ.verify.Arbiter;
import java.lang.module.ModuleFinder;
import java.util.Set;
import java.util.stream.Stream;

/** The module rules. Whatever is neither API nor core is an adapter, so a new one is covered. */
enum Rule {
  THE_API_NEEDS_ONLY_THE_JDK(
      classes()
          .that(api())
          .should()
          .onlyDependOnClassesThat(api().or(resideInAnyPackage("java..", "org.jspecify..")))),

  THE_CORE_KNOWS_NO_ADAPTER(noClasses().that(core()).should().dependOnClassesThat(adapter())),

  ADAPTERS_USE_ONLY_THE_PUBLIC_API(
      noClasses().that(adapter()).should().dependOnClassesThat(core().or(lookUp()))),

  ONLY_ASSEMBLERS_COMBINE_ADAPTERS(
      slices()
          .matching("dev.writ.(*)..")
          .should()
          .notDependOnEachOther()
          .ignoreDependency(
              not(adapter()).or(resideInAnyPackage("dev.writ.cli..", "dev.writ.spring..")),
              alwaysTrue())
          .ignoreDependency(alwaysTrue(), not(adapter()).or(resideInAPackage("dev.writ.http..")))
          // Sigstore is a verifier of packs, kept apart only for its weight.
          .ignoreDependency(
              resideInAPackage("dev.writ.sigstore.."), resideInAPackage("dev.writ.packs.."))
          // Programs have one way to be started and files one to be confined, as requests have one
          // to be sent.
          .ignoreDependency(
              resideInAnyPackage("dev.writ.mcp..", "dev.writ.documents.."),
              resideInAPackage("dev.writ.local.."))),

  OUTGOING_HTTP_HAS_ONE_WAY(
      noClasses()
          .that()
          .resideOutsideOfPackage("dev.writ.http..")
          .should()
          .dependOnClassesThat(
              resideInAnyPackage("java.net.http..", "org.eclipse.jetty.client..")
                  .or(nameMatching("java.net.HttpURLConnection")))),

  /** The testkit is apart, since its whole point is to be AssertJ and JUnit. */
  NO_FOREIGN_TYPE_IS_PUBLISHED(
      classes()
          .that(published())
          .and()
          .resideOutsideOfPackages(
              "dev.writ.testkit..",
              "dev.writ.langchain4j..",
              "dev.writ.otel..",
              "dev.writ.spring..")
          .should(new PublishOnly(ours()))),

  /** These take and give another library's types, so that a host can go on using it. */
  A_BRIDGE_PUBLISHES_ONLY_ITS_PEER(
      CompositeArchRule.of(bridging("dev.writ.langchain4j..", "dev.langchain4j.."))
          .and(bridging("dev.writ.otel..", "io.opentelemetry.."))
          .and(bridging("dev.writ.spring..", "org.springframework.."))),

  /** Only an interface that no host implements can gain an abstract method. */
  INTERFACES_SAY_WHO_IMPLEMENTS(
      classes()
          .that(published())
          .and()
          .areInterfaces()
          .and()
          .areNotAnnotations()
          .and(not(describe("sealed", JavaClass::isSealed)))
          .and(not(spi()))
          .should()
          .beAnnotatedWith(ImplementedByWrit.class)),

  /** A record must be finished, and JUnit makes its own extensions. */
  CONSTRUCTORS_ARE_HIDDEN(
      constructors()
          .that()
          .areDeclaredInClassesThat(
              published()
                  .and(not(describe("records", JavaClass::isRecord)))
                  .and(not(belongToAnyOf(WritException.class, Recordings.class))))
          .should()
          .notBePublic()),

  /** The look-up of the core names every API type that it makes, and each of those calls it. */
  PACKAGES_HAVE_NO_CYCLES(
      slices()
          .matching("dev.(**)")
          .should()
          .beFreeOfCycles()
          .ignoreDependency(alwaysTrue(), lookUp())),

  /** By default Caffeine does its upkeep on the JVM's common pool, whose threads outlive close. */
  CACHES_START_NO_THREAD(
      noClasses()
          .that(not(callsCaffeine("executor")))
          .should()
          .callMethod(Caffeine.class, "newBuilder")),

  DECIDING_IS_PURE(
      noClasses()
          .that()
          .resideInAnyPackage(
              "dev.writ.core.state..",
              "dev.writ.core.decide..",
              "dev.writ.core.event..",
              "dev.writ.core.evidence..",
              "dev.writ.core.derive..",
              "dev.writ.core.journal..",
              "dev.writ.core.expr..",
              "dev.writ.core.guard..",
              "dev.writ.core.policy..")
          .should()
          .dependOnClassesThat(impureType())
          .orShould()
          .accessTargetWhere(
              describe(
                  "a clock, thread or randomness",
                  access -> isImpure(access.getTarget().getFullName()))));

  final ArchRule rule;

  Rule(ArchRule rule) {
    this.rule = rule;
  }

  private static ArchRule bridging(String adapter, String peer) {
    return classes()
        .that()
        .resideInAPackage(adapter)
        .should(new PublishOnly(ours().or(resideInAPackage(peer))))
        .allowEmptyShould(true);
  }

  private static DescribedPredicate<JavaClass> callsCaffeine(String method) {
    return describe(
        "callers of Caffeine." + method,
        type ->
            type.getMethodCallsFromSelf().stream()
                .anyMatch(
                    call ->
                        call.getTargetOwner().isEquivalentTo(Caffeine.class)
                            && call.getName().equals(method)));
  }

  private static DescribedPredicate<JavaClass> published() {
    return api()
        .or(adapter())
        .and(not(resideInAPackage("..internal..")))
        .and(describe("published", PublishOnly::isPublished));
  }

  private static DescribedPredicate<JavaClass> ours() {
    return api()
        .or(adapter())
        .and(not(resideInAPackage("..internal..")))
        .or(resideInAnyPackage("java..", "javax.net..", "javax.sql.."));
  }

  /** What hosts implement. */
  private static DescribedPredicate<JavaClass> spi() {
    return equivalentToAny(
            Arbiter.class,
            ArtifactStore.class,
            Dispatcher.class,
            Inbox.class,
            Nodes.class,
            Journal.class,
            Json.Convertible.class,
            MemoryStore.class,
            ModelClient.class,
            ModelProvider.class,
            Relay.class,
            SecretSource.class,
            Store.class,
            ToolProvider.class,
            Transaction.class,
            Transport.class)
        .or(annotatedWith(FunctionalInterface.class));
  }

  private static DescribedPredicate<JavaClass> equivalentToAny(Class<?>... types) {
    return describe("an SPI", type -> Stream.of(types).anyMatch(type::isEquivalentTo));
  }

  private static DescribedPredicate<JavaClass> api() {
    Set<String> packages =
        ModuleFinder.of(Jdk.locationOf(Writ.class))
            .find("dev.writ")
            .orElseThrow()
            .descriptor()
            .packages();
    return describe("the API", type -> packages.contains(type.getPackageName()));
  }

  private static DescribedPredicate<JavaClass> core() {
    return resideInAPackage("dev.writ.core..");
  }

  private static DescribedPredicate<JavaClass> lookUp() {
    return resideInAPackage("dev.writ.internal");
  }

  private static DescribedPredicate<JavaClass> adapter() {
    return resideInAPackage("dev.writ..").and(not(api())).and(not(core())).as("an adapter");
  }

  private static DescribedPredicate<JavaClass> impureType() {
    return resideInAnyPackage(
            "java.io..",
            "java.net..",
            "java.nio.channels..",
            "java.nio.file..",
            "java.sql..",
            "java.util.concurrent..",
            "java.util.logging..",
            "java.util.random..",
            "org.slf4j..",
            "dev.writ.core.[host|runtime|step|replay|envelope|secret|store]..")
        .or(nameMatching("java.lang.(Process.*|Runtime|System|Thread.*)"))
        .or(
            nameMatching(
                "java.time.(Clock|InstantSource)|java.util.(Calendar|Date|Timer)|java.*Random"))
        .or(nameMatching("dev.writ.spi.(ArtifactStore|Journal|Store)"));
  }

  /** Members of types that are otherwise harmless. */
  private static boolean isImpure(String member) {
    return member.matches(".*\\.(now|random|randomUUID|shuffle|parallel|parallelStream)\\(.*");
  }
}
