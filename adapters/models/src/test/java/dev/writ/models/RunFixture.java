package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.ErrorCode;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests of the whole agent loop against a stub. Every run that they finish must replay. */
abstract class RunFixture {
  static final Secret KEY = Secret.env("MODEL_KEY");

  /** Stands for the host's environment. */
  static final Component ENVIRONMENT =
      registry ->
          registry.provide(
              SecretSource.class,
              new SecretSource() {
                @Override
                public String name() {
                  return "env";
                }

                @Override
                public Optional<String> resolve(Secret secret, Authority authority) {
                  return Optional.of(DirectCall.KEY).filter(value -> secret.equals(KEY));
                }
              });

  record Pay(long amount) {}

  record Nothing() {}

  @TempDir Path dir;
  final Stub stub = new Stub();
  final List<Long> paid = new CopyOnWriteArrayList<>();
  final StringBuffer streamed = new StringBuffer();
  final Tool<Pay> pay =
      Tool.once(
          "pay",
          Pay.class,
          payment -> {
            paid.add(payment.amount());
            return "paid " + payment.amount();
          });
  Writ writ;
  private int runs;

  @AfterEach
  void stop() {
    closeRuntime();
    stub.close();
  }

  private void closeRuntime() {
    if (writ != null) {
      writ.close();
    }
  }

  Map<String, Object> settings(boolean stream) {
    return Map.of("model", "m", "baseUrl", stub.url(), "apiKey", KEY, "stream", stream);
  }

  Agent agent(Model model) {
    return Agent.named("clerk").model(model).tools(pay);
  }

  Agent chatAgent(boolean stream) {
    return agent(Models.openAiChat("main", settings(stream)));
  }

  /** Opens a runtime with an empty store. */
  void open(Component... components) {
    closeRuntime();
    writ = build(Store.inMemory(), components);
  }

  /** Closes the runtime and its store, and opens the same folder again. */
  void restart(Component... components) {
    closeRuntime();
    writ = build(DuckDbStore.open(dir.resolve("store")), components);
  }

  private Writ build(Store store, Component... components) {
    return Writ.builder()
        .store(store)
        .register(ENVIRONMENT)
        .register(components)
        .progressListener(progress -> streamed.append(progress.text()))
        .build();
  }

  RunId nextId() {
    return RunId.of("r" + ++runs);
  }

  Run run(Agent agent) {
    open(agent);
    return replayed(writ.start(agent, nextId(), "Go").await(), agent);
  }

  Run approve(Run run) {
    assertThat(run.approvals()).as("%s", run.failure()).hasSize(1);
    return writ.approve(run.approvals().get(0).id(), "lead").await();
  }

  Run replayed(Run run, Component... components) {
    int requests = stub.requests.size();
    run.export(dir.resolve("run.writ"));

    assertThat(Envelope.read(dir.resolve("run.writ")).replay(components).differences()).isEmpty();
    assertThat(stub.requests).hasSize(requests);
    return run;
  }

  static String answer(Run run) {
    assertThat(run.status()).as("%s", run.failure()).isEqualTo(RunStatus.SUCCEEDED);
    return run.outputs().get("result").asText();
  }

  static ErrorCode failure(Run run) {
    assertThat(run.status()).isEqualTo(RunStatus.FAILED);
    return run.failure().orElseThrow().code();
  }

  static long spent(Run run, String counter) {
    return run.spent().getOrDefault(counter, BigDecimal.ZERO).longValueExact();
  }
}
