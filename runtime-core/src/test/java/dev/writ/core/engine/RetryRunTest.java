package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.model.Agent;
import dev.writ.run.Artifact;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetryRunTest extends RecoveryFixture {
  @Test
  void a_retry_reuses_successes_and_stays_whole_without_its_source() {
    Writ writ = open(tools);
    Run source = failedRun(writ, ORDER, "Oslo");

    assertThat(actions(writ.preview(Derivation.retry(ID))))
        .containsExactly("reuse stock", "reuse pay", "execute ship", "execute mail");
    assertThat(writ.run(ID).events()).isEqualTo(source.events());
    Run retry = derive(writ, Derivation.retry(ID));

    assertSucceeded(retry);
    assertThat(world).containsExactly("stock cups", "ship Oslo", "mail Row 1");
    assertThat(retry.steps())
        .filteredOn(StepRun::reused)
        .extracting(StepRun::id)
        .containsExactly("stock", "pay");
    assertThat(retry.source()).contains(ID);
    assertThat(writ.run(ID).successors()).containsExactly(retry.id());
    assertThat(writ.run(ID).supersededBy()).contains(retry.id());
    assertThat(writ.run(ID).ownCompensation()).isEmpty();
    assertReplays(writ.run(ID), tools);
    assertReplays(retry, tools);

    Store without = Store.inMemory();
    without
        .journal()
        .append(
            writ.list(RunQuery.all().status(RunStatus.SUCCEEDED)).get(0),
            store.journal().read(Tenant.DEFAULT, retry.id()));
    assertSucceeded(
        derive(
            open(builder -> builder.store(without).register(tools)),
            Derivation.retry(retry.id()).from("stock")));
    assertThat(ledger.rows).hasSize(1);
    assertThat(world).containsExactly("stock cups", "ship Oslo", "mail Row 1", "stock cups");
  }

  @Test
  void only_one_of_many_requests_claims_a_source() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");

    List<String> outcomes =
        IntStream.range(0, 8)
            .parallel()
            .mapToObj(
                i -> {
                  try {
                    return derive(writ, Derivation.retry(ID)).status().toString();
                  } catch (WritException e) {
                    return e.code().code();
                  }
                })
            .toList();

    assertThat(outcomes).containsOnlyOnce("succeeded").containsOnly("succeeded", "already_claimed");
    assertThat(world).containsOnlyOnce("ship Oslo");
    String successor = writ.run(ID).successors().get(0).value();
    assertRefused(ErrorCode.ALREADY_CLAIMED, () -> derive(writ, Derivation.repair(ID, flow(ORDER))))
        .contains(successor);
    assertRefused(ErrorCode.ALREADY_CLAIMED, () -> derive(writ, Derivation.compensate(ID)))
        .contains(successor);
    assertThat(derive(writ, Derivation.retry(ID).id(RunId.of(successor))).id())
        .hasToString(successor);
  }

  @Test
  void a_crash_between_the_claim_and_the_run_is_made_good_by_the_next_request() {
    failedRun(open(tools), ORDER, "Oslo");
    FaultyStore faulty = new FaultyStore(store);
    faulty.failsAfter = entries -> entries.get(0).type().equals("run.claimed") && faulty.crash();
    assertRefused(
        ErrorCode.STORE_FAILED,
        () ->
            derive(
                open(builder -> builder.store(faulty).register(tools)),
                Derivation.retry(ID).id(RunId.of("r2"))));
    Writ writ = reopen(tools);

    assertBlocked(writ, Derivation.retry(ID).id(RunId.of("r3")), "claimed for run r2");
    assertThat(derive(writ, Derivation.retry(ID)).id()).hasToString("r2");
  }

  @Test
  void a_write_inside_a_failed_agent_is_neither_asked_about_nor_made_again() {
    AtomicBoolean down = new AtomicBoolean(true);
    Agent agent =
        new Script(
                Script.calls(Script.pay("1", "ana", 5)),
                (request, call) -> {
                  if (down.get()) {
                    throw ToolException.notApplied("HTTP 400").withCode(ErrorCode.PROVIDER_FAILED);
                  }
                  return Script.says("Done").reply(request, call);
                })
            .agent(pay.askWhen(payment -> true));
    Writ writ = open(agent);
    assertEnded(
        writ.approve(onlyWait(writ.start(agent, ID, "Help").await()), "lead").await(),
        RunStatus.FAILED,
        ErrorCode.PROVIDER_FAILED);
    Run second = derive(writ, Derivation.retry(ID));
    down.set(false);

    Run third = derive(writ, Derivation.retry(second.id()));

    assertSucceeded(third);
    assertThat(types(third)).doesNotContain("approval.requested");
    assertThat(ledger.rows).hasSize(1);
    assertReplays(third, agent);
  }

  @Test
  void a_write_that_failed_halfway_asks_before_it_goes_again() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "halfway Oslo");

    Run retry = derive(writ, Derivation.retry(ID));

    assertThat(retry.approvals())
        .singleElement()
        .matches(wait -> wait.reason().contains("may have changed something"));
    assertSucceeded(writ.approve(onlyWait(retry), "lead").await());
  }

  @Test
  void an_unfinished_source_a_doubt_and_a_success_block_a_retry() {
    Writ writ = open(tools);
    broken.add("lost Oslo");
    String doubt = onlyWait(run(writ, flow(ORDER)));
    broken.clear();
    assertBlocked(writ, Derivation.retry(ID), "has not finished");
    writ.cancel(ID, "ops", "").await();
    assertBlocked(writ, Derivation.retry(ID), doubt);

    writ.reconcile(doubt, Reconciliation.applied(true), "ops", "It left");
    Run retry = derive(writ, Derivation.retry(ID));

    assertSucceeded(retry);
    assertThat(world).containsExactly("stock cups", "mail Row 1");
    assertBlocked(writ, Derivation.retry(retry.id()), "nothing to retry");
    assertRefused(
            ErrorCode.INVALID_INPUT, () -> writ.preview(Derivation.retry(retry.id()).from("shipp")))
        .contains("ship");
  }

  @Test
  void a_missing_tool_or_a_damaged_artifact_blocks_a_retry() throws IOException {
    Store onDisk =
        new Store() {
          @Override
          public Journal journal() {
            return store.journal();
          }

          @Override
          public ArtifactStore artifacts() {
            return ArtifactStore.inFolder(folder.resolve("artifacts"));
          }

          @Override
          public void close() {}
        };
    Tool<String> save =
        Tool.of(
            "save",
            EffectKind.IDEMPOTENT,
            String.class,
            (text, call) -> call.artifact("a", new ByteArrayInputStream(new byte[] {1})));
    Writ writ = open(builder -> builder.store(onDisk).register(tools).register(save));
    String digest =
        failedRun(
                writ,
                "steps: [{id: save, uses: save, with: a}, {id: ship, needs: [save], uses: ship, with: Oslo}]",
                "Oslo")
            .artifacts()
            .get(0)
            .digest();
    assertBlocked(
        open(builder -> builder.store(onDisk).register(save)),
        Derivation.retry(ID),
        "ship is not registered");
    Path file;
    try (Stream<Path> files = Files.walk(folder.resolve("artifacts"))) {
      file = files.filter(Files::isRegularFile).findAny().orElseThrow();
    }

    Files.write(file, new byte[] {2});
    assertBlocked(writ, Derivation.retry(ID), "damaged");
    Files.delete(file);
    assertBlocked(writ, Derivation.retry(ID), "no artifact");
    Files.write(file, new byte[] {1});

    assertThat(derive(writ, Derivation.retry(ID)).artifacts())
        .extracting(Artifact::digest)
        .containsExactly(digest);
  }

  @Test
  void only_the_failed_items_of_a_fan_out_are_executed_again() {
    Writ writ = open(tools);
    failedRun(
        writ,
        "steps: [{id: all, foreach: {items: [Rome, Oslo, Bern], maxItems: 3}, uses: ship, with: '${{ item }}'}]",
        "Oslo");

    assertThat(actions(writ.preview(Derivation.retry(ID))))
        .containsExactly("reuse all[0]", "execute all[1]", "execute all[2]");
    assertSucceeded(derive(writ, Derivation.retry(ID)));
    assertThat(world).containsExactly("ship Rome", "ship Oslo", "ship Bern");
  }
}
