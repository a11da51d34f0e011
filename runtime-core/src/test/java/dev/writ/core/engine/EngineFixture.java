package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A store, a ledger and a clock, with runtimes that are closed after each test. */
abstract class EngineFixture {
  static final RunId ID = RunId.of("r1");
  static final Flow PAY =
      flow(
          """
      inputs:
        amount: {type: number, default: 50}
      steps:
        - {id: pay, uses: pay, with: {to: ana, amount: "${{ inputs.amount }}"}}
      outputs:
        row: ${{ steps.pay.output.row }}
      """);
  static final Flow WORK =
      flow(
          """
      steps: [{id: work, uses: work}]
      outputs: {result: "${{ steps.work.output }}"}
      """);

  final Store store = Store.inMemory();
  final Ledger ledger = new Ledger();
  final SettableClock clock = new SettableClock();
  final LogCapture log = new LogCapture();
  private final List<Writ> opened = new ArrayList<>();

  @TempDir Path folder;

  static Flow flow(String body) {
    return Flow.parse("writ: 1\nname: test\n" + body);
  }

  static Step<JsonValue> work(StepExecutor<JsonValue> code, Tool<?>... tools) {
    return Step.of("work", JsonValue.class, code).tools(tools);
  }

  Writ open(Component... components) {
    return open(builder -> builder.register(components));
  }

  Writ open(UnaryOperator<Writ.Builder> settings) {
    Writ writ = settings.apply(Writ.builder().store(store).clock(clock)).build();
    opened.add(writ);
    return writ;
  }

  /** Closes every runtime, and opens another on the same store. */
  Writ reopen(Component... components) {
    closeAll();
    return open(components);
  }

  @AfterEach
  void tearDown() {
    closeAll();
    log.close();
  }

  void closeAll() {
    opened.forEach(Writ::close);
  }

  static Run run(Runs writ, Flow flow) {
    return writ.start(flow, ID, Map.of()).await();
  }

  static String onlyWait(Run run) {
    assertThat(run.waits()).as("the waits of %s", run).hasSize(1);
    return run.waits().get(0).id();
  }

  static List<String> types(Run run) {
    return run.events().stream().map(Event::type).toList();
  }

  static void assertSucceeded(Run run) {
    assertThat(run.status()).as("%s", run).isEqualTo(RunStatus.SUCCEEDED);
  }

  static AbstractStringAssert<?> assertEnded(Run run, RunStatus status, ErrorCode code) {
    assertThat(run.status()).as("%s", run).isEqualTo(status);
    assertThat(run.failure().orElseThrow().code()).as("%s", run).isEqualTo(code);
    return assertThat(run.failure().orElseThrow().message());
  }

  static AbstractStringAssert<?> assertRefused(ErrorCode code, ThrowingCallable action) {
    WritException error = catchThrowableOfType(WritException.class, action);
    assertThat(error).as("an error with code %s", code).isNotNull();
    assertThat(error.code()).as(error.getMessage()).isEqualTo(code);
    return assertThat(error.getMessage());
  }

  Envelope envelope(Run run) {
    Path file = folder.resolve(run.id() + ".writ");
    run.export(file);
    return Envelope.read(file);
  }

  void assertReplays(Run run, Component... components) {
    Replay replay = envelope(run).replay(components);
    assertThat(replay.differences()).isEmpty();
    assertThat(replay.verdict())
        .isEqualTo(run.certifiable() ? Verdict.ACCEPTABLE : Verdict.NON_CERTIFIABLE);
  }

  /** Waits as code does that ignores interrupts. */
  static void awaitStubbornly(Semaphore release) {
    release.acquireUninterruptibly();
  }

  /** A listener that releases the latch at an event of this type. */
  static Consumer<Event> on(String type, CountDownLatch latch) {
    return event -> {
      if (event.type().equals(type)) {
        latch.countDown();
      }
    };
  }
}
