package dev.writ.spring;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Schedule;
import dev.writ.Subscriber;
import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.ScriptedModel;
import dev.writ.otel.Telemetry;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.TracerProvider;
import io.opentelemetry.context.propagation.ContextPropagators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.expression.spel.standard.SpelExpressionParser;

class WritAutoConfigurationTest {
  private static final RunId ID = RunId.of("r1");
  private static final Flow FLOW =
      Flow.builder("paying").step("a", "pay", step -> step.with("ada")).build();

  private final List<String> happened = new CopyOnWriteArrayList<>();
  private final Tool<String> pay = Tool.once("pay", String.class, to -> happened.add("paid " + to));
  private final ApplicationContextRunner bare =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(WritAutoConfiguration.class));

  @TempDir Path folder;

  private ApplicationContextRunner with(Component component) {
    return bare.withBean("component", Component.class, () -> component)
        .withBean(Flow.class, () -> FLOW);
  }

  private static Run start(ApplicationContext context) {
    return context.getBean(Writ.class).start(FLOW, ID, Map.of());
  }

  /** The indicator's type differs between the generations of Boot, and its methods do not. */
  private static Object health(ApplicationContext context, String property) {
    return new SpelExpressionParser()
        .parseExpression("health()." + property)
        .getValue(context.getBean("writHealthIndicator"));
  }

  private static void assertRefused(ApplicationContextRunner runner, String advice) {
    runner.run(
        context ->
            assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                .hasMessageContaining(advice));
  }

  @Test
  void each_execution_has_the_generation_of_boot_that_it_means_to_test() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot"));
  }

  @Test
  void a_run_waits_in_one_context_and_finishes_in_the_next() {
    ApplicationContextRunner application =
        with(pay.askWhen(to -> true))
            .withPropertyValues("writ.store=duckdb", "writ.duckdb.folder=" + folder);

    application.run(
        context -> assertThatRun(start(context).await()).waitsFor(Wait.Kind.APPROVAL, "a"));
    application.run(
        context ->
            assertThatRun(context.getBean(Writ.class).approve("r1", "lead").await()).succeeded());

    assertThat(happened).containsExactly("paid ada");
  }

  @Test
  void a_schedule_bean_starts_runs_and_a_bad_one_stops_the_application() {
    ApplicationContextRunner application = with(pay).withPropertyValues("writ.store=memory");
    CountDownLatch paid = new CountDownLatch(1);

    application
        .withBean(Schedule.class, () -> Schedule.of("often", "* * * * * *", "UTC", FLOW))
        .withBean(
            WritCustomizer.class,
            () ->
                builder ->
                    builder.listener(
                        event -> {
                          if (happened.contains("paid ada")) {
                            paid.countDown();
                          }
                        }))
        .run(context -> assertThat(paid.await(1, TimeUnit.MINUTES)).isTrue());
    assertRefused(
        application.withBean(Schedule.class, () -> Schedule.of("late", "0 24 * * *", "UTC", FLOW)),
        "0 to 23");
  }

  @Test
  void the_policy_property_is_a_ceiling() {
    with(pay)
        .withPropertyValues("writ.store=memory", "writ.policy=classpath:no-paying.yaml")
        .run(context -> assertThatRun(start(context).await()).failedWith(ErrorCode.DENIED));
  }

  @Test
  void prices_and_auto_resume_come_from_properties() throws IOException {
    Path prices =
        Files.writeString(
            folder.resolve("prices.yaml"),
            "{version: one, models: {scripted: {input: 1, output: 1}}}");
    Agent agent = Agent.named("clerk").model(ScriptedModel.of("main", List.of("Done")));

    with(pay.askWhen(to -> true))
        .withBean(Agent.class, () -> agent)
        .withPropertyValues(
            "writ.store=memory", "writ.prices=" + prices.toUri(), "writ.auto-resume=false")
        .run(
            context -> {
              Writ writ = context.getBean(Writ.class);
              assertThat(writ.start(agent, RunId.of("r2"), "Go").await().spent().get(Budget.MONEY))
                  .isPositive();
              start(context).await();
              assertThat(writ.approve("r1", "lead").await().status())
                  .isNotEqualTo(RunStatus.SUCCEEDED);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "other=1 | Set writ.store",
        "writ.store=duckdb | Set writ.duckdb.folder",
        "writ.store=postgres | needs one DataSource",
        "writ.store=memory writ.polcy=x | writ.polcy",
        "writ.store=memory writ.policy=classpath:absent.yaml | absent.yaml",
        "writ.store=memory writ.close-timeout=-1s | cannot be negative"
      })
  void bad_properties_stop_the_start_with_advice(String properties, String advice) {
    assertRefused(bare.withPropertyValues(properties.split(" ")), advice);
  }

  @Test
  void a_flow_that_does_not_compile_stops_the_start() {
    assertRefused(
        bare.withBean(Flow.class, () -> FLOW).withPropertyValues("writ.store=memory"), "pay");
  }

  @Test
  void the_applications_own_beans_win() {
    Store own = Store.inMemory();
    with(pay)
        .withBean(Store.class, () -> own)
        .withBean(
            WritCustomizer.class,
            () -> builder -> builder.listener(event -> happened.add(event.type())))
        .withClassLoader(new FilteredClassLoader("dev.writ.otel"))
        .run(context -> start(context).await());

    assertThat(own.journal().read(Tenant.DEFAULT, ID)).isNotEmpty();
    assertThat(happened).contains("run.succeeded");
    bare.withBean(Writ.class, () -> Writ.builder().build())
        .run(context -> assertThat(context.getBeanNamesForType(Store.class)).isEmpty());
  }

  @Test
  void a_telemetry_bean_builds_the_runtime() {
    OpenTelemetry host =
        new OpenTelemetry() {
          @Override
          public TracerProvider getTracerProvider() {
            happened.add("traced");
            return TracerProvider.noop();
          }

          @Override
          public ContextPropagators getPropagators() {
            return ContextPropagators.noop();
          }
        };

    with(pay)
        .withPropertyValues("writ.store=memory")
        .withBean(Telemetry.class, () -> Telemetry.of(host))
        .run(context -> start(context).await());

    assertThat(happened).containsExactly("traced", "paid ada");
  }

  @Test
  void health_follows_the_store_and_the_runtime() {
    with(pay)
        .withPropertyValues("writ.store=duckdb", "writ.duckdb.folder=" + folder)
        .run(
            context -> {
              assertThat(health(context, "status.code")).isEqualTo("UP");
              assertThat(health(context, "details")).isEqualTo(Map.of("blockedRuns", 0));
              context.getBean(Store.class).close();
              assertThat(health(context, "status.code")).isEqualTo("DOWN");
              context.stop();
              assertThat(health(context, "status.code")).isEqualTo("OUT_OF_SERVICE");
            });
  }

  @Test
  void a_subscription_bean_gets_events_and_health_shows_what_it_is_owed() {
    CompletableFuture<String> offered = new CompletableFuture<>();
    Subscriber down =
        delivery -> {
          offered.complete(delivery.event().type());
          throw new IOException("The mail server is down");
        };
    with(pay)
        .withBean(Subscription.class, () -> Subscription.of("mail", "run.succeeded", down))
        .withPropertyValues("writ.store=memory")
        .run(
            context -> {
              start(context).await();
              assertThat(offered.get()).isEqualTo("run.succeeded");
              assertThat(health(context, "status.code")).isEqualTo("UP");
              assertThat(health(context, "details['subscriptions']['mail']['owed']")).isEqualTo(1L);
              assertThat(health(context, "details['subscriptions']['mail']['lagSeconds']"))
                  .isInstanceOf(Long.class);
            });
  }

  @Test
  void shutdown_lets_a_write_finish_before_what_it_uses_is_stopped() {
    Store store = Store.inMemory();
    CountDownLatch inFlight = new CountDownLatch(1);
    CompletableFuture<WritShutdown> shutdown = new CompletableFuture<>();
    Tool<String> slow =
        Tool.once(
            "pay",
            String.class,
            to -> {
              inFlight.countDown();
              while (shutdown.get().isRunning()) {
                Thread.yield();
              }
              return happened.add("paid " + to);
            });
    Lifecycle bank =
        new Lifecycle() {
          @Override
          public void start() {}

          @Override
          public void stop() {
            happened.add("bank stopped");
          }

          @Override
          public boolean isRunning() {
            return !happened.contains("bank stopped");
          }
        };
    ApplicationContextRunner application = with(slow).withBean(Store.class, () -> store);

    application
        .withBean(Lifecycle.class, () -> bank)
        .run(
            context -> {
              shutdown.complete(context.getBean(WritShutdown.class));
              start(context);
              inFlight.await();
            });
    application.run(context -> assertThatRun(start(context).await()).succeeded());

    assertThat(happened).containsExactly("paid ada", "bank stopped");
  }
}
