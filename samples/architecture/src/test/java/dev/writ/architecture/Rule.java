package dev.writ.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.lang.ArchRule;
import dev.writ.Writ;
import java.lang.module.ModuleFinder;
import java.util.Set;

/** The module rules. Whatever is neither API nor core is an adapter, so a new one is covered. */
enum Rule {
  THE_API_NEEDS_ONLY_THE_JDK(
      classes()
          .that(api())
          .should()
          .onlyDependOnClassesThat(api().or(resideInAnyPackage("java..", "org.jspecify..")))),

  THE_CORE_KNOWS_NO_ADAPTER(noClasses().that(core()).should().dependOnClassesThat(adapter())),

  ADAPTERS_USE_ONLY_THE_PUBLIC_API(
      noClasses().that(adapter()).should().dependOnClassesThat(core().or(bridge()))),

  ONLY_ASSEMBLERS_COMBINE_ADAPTERS(
      slices()
          .matching("dev.writ.(*)..")
          .should()
          .notDependOnEachOther()
          .ignoreDependency(
              not(adapter()).or(resideInAnyPackage("dev.writ.cli..", "dev.writ.spring..")),
              alwaysTrue())
          .ignoreDependency(alwaysTrue(), not(adapter()).or(resideInAPackage("dev.writ.http..")))
// Programs have one way to be started, as requests have one to be sent.
.ignoreDependency(resideInAPackage("dev.writ.mcp.."), resideInAPackage("dev.writ.local.."))),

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
          .that(api().or(adapter()))
          .and()
          .resideOutsideOfPackages("..internal..", "dev.writ.testkit..")
          .should(
              new PublishOnly(
                  api().or(adapter()).and(not(bridge())).or(resideInAPackage("java.."))))),

  /** The bridge names every API type that it makes, and each of those calls it. */
  PACKAGES_HAVE_NO_CYCLES(
      slices()
          .matching("dev.(**)")
          .should()
          .beFreeOfCycles()
          .ignoreDependency(alwaysTrue(), bridge())),

  DECIDING_IS_PURE(
      noClasses()
          .that()
          .resideInAnyPackage(
              "dev.writ.core.state..",
              "dev.writ.core.recovery..",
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

  private static DescribedPredicate<JavaClass> bridge() {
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
            "dev.writ.core.[engine|gate|replay|snapshot|store]..")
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
