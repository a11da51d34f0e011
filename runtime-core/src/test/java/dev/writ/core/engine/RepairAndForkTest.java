package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.Wait;
import dev.writ.tool.Tool;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RepairAndForkTest extends RecoveryFixture {
  @Test
  void a_repair_executes_what_changed_and_an_unrelated_edit_invalidates_nothing() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    Flow mended =
        flow(
            "description: Mended\nconcurrency: 3\n"
                + ORDER
                    .replace("default: Oslo", "default: Bern")
                    .replace("uses: pay,", "uses: pay, timeout: 1h, retry: {attempts: 2},"));

    assertThat(actions(writ.preview(Derivation.repair(ID, mended))))
        .containsExactly("reuse stock", "reuse pay", "execute ship", "execute mail");
    Run run = derive(writ, Derivation.repair(ID, mended));

    assertSucceeded(run);
    assertThat(run.planDigest()).isEqualTo(writ.plan(mended).digest());
    assertThat(world).containsExactly("stock cups", "ship Bern", "mail Row 1");
    assertReplays(run, tools);
  }

  @Test
  void a_write_after_a_changed_read_is_matched_and_not_repeated() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    Derivation repair = Derivation.repair(ID, flow(ORDER.replace("with: cups", "with: mugs")));

    assertThat(writ.preview(repair).items().get(1).reason()).contains("not sent again");
    assertSucceeded(derive(writ, repair));
    assertThat(world).contains("stock mugs");
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void a_step_that_applied_a_write_cannot_be_changed_renamed_or_skipped() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    String reason = "already applied a call to pay";

    assertBlocked(writ, Derivation.repair(ID, flow(ORDER.replace("to: ana", "to: bo"))), reason);
    assertBlocked(
        writ,
        Derivation.repair(
            ID, flow(ORDER.replace("to: ana", "to: bo").replace("with: cups", "with: mugs"))),
        reason);
    assertBlocked(writ, Derivation.repair(ID, flow(ORDER)).inputs(Map.of("amount", 60)), reason);
    assertBlocked(
        writ,
        Derivation.repair(
            ID,
            flow(
                ORDER
                    .replace("id: pay", "id: paid")
                    .replace("[pay]", "[paid]")
                    .replace("steps.pay", "steps.paid"))),
        reason);
    assertBlocked(
        writ,
        Derivation.repair(ID, flow(ORDER.replace("uses: pay,", "uses: pay, when: false,"))),
        reason);
  }

  @Test
  void a_write_whose_input_turns_out_different_or_that_moves_in_a_list_asks_first() {
    List<String> cities = new CopyOnWriteArrayList<>(List.of("Rome", "Oslo"));
    Writ writ =
        open(
            builder ->
                builder
                    .register(tools)
                    .register(Tool.read("cities", JsonValue.class, input -> cities)));
    failedRun(
        writ,
        "steps: [{id: list, uses: cities}, {id: all, needs: [list], foreach: {items: '${{ steps.list.output }}', maxItems: 3}, uses: ship, with: '${{ item }}'}]",
        "Oslo");
    Collections.reverse(cities);

    Run retry = derive(writ, Derivation.retry(ID).from("list"));

    assertThat(retry.approvals()).extracting(Wait::step).containsExactly("all[0]", "all[1]");
    assertThat(world).containsExactly("ship Rome");
  }

  @Test
  void a_changed_agent_is_executed_again() {
    Agent agent = new Script(Script.says("Done")).agent().instructions("Be brief.");
    open(agent).start(agent, ID, "Help").await();
    Agent changed = agent.instructions("Be kind.");

    assertThat(actions(reopen(agent).preview(Derivation.repair(ID, agent.flow().build()))))
        .containsExactly("reuse agent");
    assertThat(actions(reopen(changed).preview(Derivation.repair(ID, changed.flow().build()))))
        .containsExactly("execute agent");
  }

  @Test
  void two_forks_at_one_step_have_their_own_histories_and_repeat_no_inherited_write() {
    Writ writ = open(tools);
    Run source = run(writ, flow(ORDER));

    List<Run> forks =
        Stream.of("Bern", "Oslo")
            .map(
                city -> derive(writ, Derivation.fork(ID).from("ship").inputs(Map.of("city", city))))
            .toList();

    assertThat(forks).allSatisfy(fork -> assertReplays(fork, tools));
    assertThat(ledger.rows).hasSize(1);
    assertThat(world)
        .filteredOn(line -> line.startsWith("ship"))
        .containsExactly("ship Oslo", "ship Bern", "ship Oslo");
    assertThat(
            Stream.concat(Stream.of(source), forks.stream()).flatMap(run -> run.effects().stream()))
        .extracting(Effect::idempotencyKey)
        .doesNotHaveDuplicates();
    assertThat(writ.run(ID).events()).isEqualTo(source.events());
    assertThat(actions(writ.preview(Derivation.compensate(forks.get(0).id()))))
        .containsExactly("compensate ship", "skip mail", "skip pay");
  }

  @Test
  void a_fork_from_the_start_says_that_it_writes_again_and_does() {
    Writ writ = open(tools);
    run(writ, flow(ORDER));

    assertThat(writ.preview(Derivation.fork(ID)).items().get(1).reason())
        .contains("calls pay again");
    assertSucceeded(derive(writ, Derivation.fork(ID)));
    assertThat(ledger.keys).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void what_is_derived_from_a_dry_run_is_a_dry_run() {
    Writ writ = open(tools);
    writ.start(RunRequest.of(flow(ORDER), ID).mode(RunMode.DRY_RUN)).await();

    assertThat(derive(writ, Derivation.fork(ID).from("ship")).simulatedOutputs())
        .containsExactly("row");
    assertThat(derive(writ, Derivation.compensate(ID)).effects())
        .hasSize(2)
        .allMatch(Effect::simulated);
    assertThat(world).isEmpty();
  }
}
