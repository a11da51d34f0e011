package dev.writ.testkit;

import static dev.writ.testkit.WritAssertions.assertThatStore;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoreAssertTest {
  private static final RunRequest WORK = Bank.request("steps: [{id: work, uses: work}]");

  private final Store store = Store.inMemory();
  private final Bank bank = new Bank();
  private final AtomicInteger lookUps = new AtomicInteger();
  private final Tool<String> pay =
      Tool.once(
              "pay",
              String.class,
              payee -> {
                if (payee.equals("lost")) {
                  throw new IOException("Reset");
                }
                return bank.pay(payee);
              })
          .askWhen("bo"::equals)
          .lookUp(
              (payee, call) -> {
                lookUps.incrementAndGet();
                return Optional.empty();
              });

  private Step<JsonValue> paying(String... payees) {
    return Step.of(
            "work",
            JsonValue.class,
            (input, context) -> Stream.of(payees).map(payee -> context.call(pay, payee)).toList())
        .tools(pay);
  }

  private Writ open(Component... components) {
    return Writ.builder().store(store).autoResume(false).register(components).build();
  }

  private List<List<Entry>> content() {
    return store.journal().find(RunQuery.all()).stream()
        .map(run -> store.journal().read(run.tenant(), run.id()))
        .toList();
  }

  private void assertBlocks(Component today, String... parts) {
    assertThatThrownBy(() -> assertThatStore(store).canResumeWith(today))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(parts);
  }

  @Test
  void it_changes_and_dispatches_nothing_even_where_a_resume_would() {
    try (Writ writ = open(paying("ana", "bo", "cy"))) {
      writ.start(WORK).await();
      writ.approve("r1", "lead");
      writ.start(
              Bank.request("steps: [{id: a, uses: pay, with: lost}]").flow(),
              RunId.of("r2"),
              Map.of())
          .await();
    }
    List<List<Entry>> before = content();
    lookUps.set(0);

    assertThatStore(store).canResumeWith(paying("ana", "bo", "somebody else"));

    assertThat(content()).isEqualTo(before);
    assertThat(bank.payments).containsExactly("ana");
    assertThat(lookUps).hasValue(0);
  }

  @Test
  void it_fails_for_the_code_that_would_block_the_run() {
    try (Writ writ = open(paying("ana", "bo"))) {
      writ.tenant(Tenant.of("acme")).start(WORK).await();
    }

    assertBlocks(pay, "Run r1 of tenant acme", "tool_missing");
    assertBlocks(paying("ana", "bo").version("2"), "tool_changed", "version");
    assertBlocks(paying("ana", "eve"), "step_diverged", "pay#2");
    assertBlocks(paying("ana"), "without making its recorded call pay#2");
  }

  @Test
  void finished_runs_and_steps_need_no_code() {
    try (Writ writ = open(paying("ana"))) {
      writ.start(WORK).await();
      writ.start(
              Bank.request(
                      "steps: [{id: work, uses: work}, {id: b, needs: [work], uses: pay, with: bo}]")
                  .flow(),
              RunId.of("r2"),
              Map.of())
          .await();
    }

    assertThatStore(store).canResumeWith(pay);
  }

  @Test
  void every_page_of_runs_is_checked_and_a_damaged_run_is_listed_with_the_others() {
    try (Writ writ = open(paying("bo"))) {
      IntStream.range(0, 101)
          .forEach(i -> writ.start(WORK.flow(), RunId.of("r" + i), Map.of()).await());
    }
    store
        .journal()
        .append(
            RunSummary.of(
                Tenant.DEFAULT,
                RunId.of("torn"),
                "test",
                RunStatus.WAITING,
                Instant.EPOCH,
                Instant.EPOCH),
            List.of(Entry.of(1, Instant.EPOCH, "run.started", "", "{")));

    assertBlocks(paying("bo"), "1 of 102", "Run torn", "store_corrupt");
  }
}
