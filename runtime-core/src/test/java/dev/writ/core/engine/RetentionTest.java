package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.admin.Checkup;
import dev.writ.admin.Collected;
import dev.writ.admin.Damage;
import dev.writ.admin.Purge;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.policy.Policy;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Reservation;
import dev.writ.spi.StoredArtifact;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RetentionTest extends CareFixture {
  private static final Retention ALL = Retention.finishedBefore(Instant.MAX);

  private static Map<String, String> kept(Purge purge) {
    return purge.kept().entrySet().stream()
        .collect(Collectors.toMap(run -> run.getKey().id().value(), Map.Entry::getValue));
  }

  @Test
  void old_runs_go_with_the_artifacts_that_only_they_named_as_the_preview_said() {
    Writ writ = open(KEEP);
    String own = note(writ, "old", "violet");
    String shared = note(writ, "old-too", "indigo");
    clock.advance(Duration.ofDays(30));
    note(writ, "new", "indigo");
    String imported = store.artifacts().put(Tenant.DEFAULT, bytes("not used yet"));
    Retention old = Retention.finishedBefore(clock.instant());

    Purge preview = admin.previewPurge(old);
    assertThat(writ.list(RunQuery.all())).hasSize(3);
    assertThat(admin.purge(old)).isEqualTo(preview);

    assertThat(ids(preview.runs())).containsExactly("old", "old-too");
    assertThat(preview.collected().artifacts())
        .extracting(StoredArtifact::address)
        .containsExactly(own);
    assertThat(admin.artifacts())
        .extracting(StoredArtifact::address)
        .containsExactlyInAnyOrder(shared, imported);
    assertThat(ids(writ.list(RunQuery.all()))).containsExactly("new");
    assertThat(admin.check().damage()).isEmpty();
  }

  @Test
  void a_purged_id_is_never_started_again() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    admin.purge(Retention.runs(ID));
    world.clear();
    assertRefused(ErrorCode.PURGED, () -> run(writ, flow(ORDER))).contains("cannot be used again");
    assertRefused(ErrorCode.PURGED, () -> writ.run(ID));
    assertRefused(ErrorCode.PURGED, () -> derive(writ, Derivation.retry(ID)));
    assertThat(world).isEmpty();
    assertThat(admin.purge(Retention.runs(ID)).runs()).isEmpty();
    assertRefused(ErrorCode.NOT_FOUND, () -> admin.purge(Retention.runs(RunId.of("typo"))));
  }

  @Test
  void a_purged_run_is_not_tried_again() {
    Writ writ = open(KEEP);
    note(writ, "r1", "text");
    Run run = writ.run(ID);
    admin.purge(Retention.runs(ID));

    assertRefused(ErrorCode.PURGED, () -> writ.resume(ID));
    assertRefused(ErrorCode.PURGED, run::await);

    assertThat(log.text()).doesNotContain("will be tried again");
  }

  @Test
  void a_purge_keeps_reservations_and_waits_for_deliveries() {
    Writ writ = open(KEEP);
    note(writ, "reserved", "a");
    note(writ, "owed", "b");
    Reservation taken =
        new Reservation(
            "daily", RunIndex.fingerprint("customer", "ana"), clock.instant(), BigDecimal.TEN);
    tamper(Tenant.DEFAULT, "reserved", 1, entry -> entry.reservations(List.of(taken)));
    tamper(Tenant.DEFAULT, "reserved", 2, entry -> entry.reservations(List.of(taken)));
    tamper(Tenant.DEFAULT, "owed", 1, entry -> entry.owedTo(Set.of("mail")));

    assertThat(
            ids(
                admin
                    .purge(Retention.runs(RunId.of("reserved"), RunId.of("owed")))
                    .kept()
                    .keySet()))
        .containsExactly("owed");

    assertThat(store.journal().read(Tenant.DEFAULT, RunId.of("reserved")))
        .singleElement()
        .extracting(Entry::reservations)
        .isEqualTo(List.of(taken, taken));
  }

  @Test
  void a_check_finds_an_index_a_reservation_or_a_delivery_that_no_event_explains() {
    Writ writ = open(KEEP);
    List.of("index", "reserved", "owed", "sound").forEach(id -> note(writ, id, id));
    RunSummary run = writ.list(RunQuery.all()).get(0);
    store
        .journal()
        .reindex(
            Map.of(
                run.index(RunIndex.EMPTY.wake(clock.instant())),
                (long) writ.run(run.id()).events().size()));
    tamper(
        Tenant.DEFAULT,
        "reserved",
        1,
        entry ->
            entry.reservations(
                List.of(new Reservation("daily", "k", clock.instant(), BigDecimal.ONE))));
    tamper(Tenant.DEFAULT, "owed", 1, entry -> entry.owedTo(Set.of("mail")));

    assertThat(admin.check().damage())
        .extracting(Damage::subject)
        .containsExactlyInAnyOrder("run index", "run reserved", "run owed");
    assertThat(admin.check().runs()).isEqualTo(4);
  }

  @Test
  void waiting_runs_and_fork_parents_stay_and_still_replay() {
    Writ writ =
        open(
            builder ->
                builder
                    .register(tools)
                    .register(KEEP)
                    .policy(Policy.parse("ask: [{tool: pay, when: input.amount > 100}]")));
    run(writ, flow(ORDER));
    note(writ, "done", "violet");
    Run fork =
        derive(
            writ,
            Derivation.fork(ID).id(RunId.of("fork")).from("pay").inputs(Map.of("amount", 500)));

    Purge purge = admin.purge(ALL);

    assertThat(ids(purge.runs())).containsExactly("done");
    assertThat(kept(purge))
        .isEqualTo(
            Map.of("fork", "It is waiting.", "r1", "Run fork is derived from it, and stays."));
    assertReplays(writ.run(ID), tools);
    assertReplays(writ.approve(onlyWait(fork), "ana").await(), tools);
    assertThat(ids(admin.purge(Retention.runs(fork.id())).runs())).containsExactly("fork");
    assertReplays(writ.run(ID), tools);
  }

  @Test
  void a_finished_run_with_a_write_in_doubt_stays_until_it_is_reconciled() {
    Writ writ = open(tools);
    broken.add("lost Oslo");
    String doubt = onlyWait(run(writ, flow(ORDER)));
    assertThat(writ.cancel(ID, "ops", "").await().status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(kept(admin.purge(ALL)).get("r1")).contains("ship", "unresolved");
    writ.reconcile(doubt, Reconciliation.notApplied(), "ops", "");
    assertThat(ids(admin.purge(ALL).runs())).containsExactly("r1");
  }

  @Test
  void a_successor_goes_only_with_its_source() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    Run retry = derive(writ, Derivation.retry(ID).id(RunId.of("again")));
    assertThat(kept(admin.purge(Retention.runs(retry.id()))).get("again"))
        .contains("successor of run r1");
    assertThat(admin.purge(Retention.runs(ID)).runs()).isEmpty();
    assertRefused(ErrorCode.ALREADY_CLAIMED, () -> derive(writ, Derivation.retry(ID)));
    assertThat(ids(admin.purge(ALL).runs())).containsExactlyInAnyOrder("r1", "again");
  }

  @Test
  void a_source_whose_compensation_is_a_tombstone_is_not_compensated_again() {
    Writ writ = open(tools);
    failedRun(writ, ORDER, "Oslo");
    Run undo = derive(writ, Derivation.compensate(ID));
    store
        .journal()
        .purge(
            Tenant.DEFAULT,
            undo.id(),
            undo.events().size(),
            dev.writ.core.store.StoredRuns.tombstone(1, "", Instant.EPOCH));
    world.clear();
    assertRefused(ErrorCode.PURGED, () -> derive(writ, Derivation.compensate(ID)));
    assertRefused(ErrorCode.PURGED, () -> derive(writ, Derivation.retry(ID)));
    assertThat(world).isEmpty();
  }

  @Test
  void a_frozen_version_stays_frozen() {
    Writ writ = open(KEEP);
    String manifest = "version: 1.0.0\nstate: frozen\nsteps: [{id: a, uses: value, with: %s}]";
    run(writ, flow(manifest.formatted("one")));
    assertThat(admin.tenant(Tenant.DEFAULT).purge(Retention.wholeTenant()).kept().values())
        .containsExactly("It records a frozen version.");
    assertRefused(
        ErrorCode.FROZEN,
        () -> writ.start(flow(manifest.formatted("two")), RunId.of("r2"), Map.of()));
  }

  @Test
  void collecting_spares_what_a_call_under_way_has_stored() throws InterruptedException {
    CountDownLatch stored = new CountDownLatch(1);
    Semaphore release = new Semaphore(0);
    Writ writ =
        open(
            builder ->
                builder
                    .clock(Clock.systemUTC())
                    .register(
                        Tool.of(
                            "keep",
                            EffectKind.READ,
                            String.class,
                            (text, call) -> {
                              String digest = call.artifact("note", bytes(text));
                              stored.countDown();
                              awaitStubbornly(release);
                              return digest;
                            })));
    String orphan = store.artifacts().put(ACME, bytes("orphan"));
    Run run = writ.start(NOTE, ID, Map.of("text", "violet"));
    stored.await();
    Collected collected = admin.collect(Duration.ZERO);
    release.release();
    assertThat(collected.artifacts()).extracting(StoredArtifact::address).containsExactly(orphan);
    assertThat(writ.artifact(run.await().outputs().get("digest").asText())).hasContent("violet");
    assertThat(admin.collect(Duration.ZERO).artifacts()).isEmpty();
  }

  @Test
  void an_import_is_kept_for_the_grace_and_then_while_a_run_names_it() throws IOException {
    String used = admin.importArtifact(Files.writeString(folder.resolve("a"), "violet"));
    String unused = admin.importArtifact(Files.writeString(folder.resolve("b"), "indigo"));
    note(open(KEEP), "n1", "See " + used);
    assertThat(admin.collect(Duration.ofHours(1)).artifacts()).isEmpty();
    assertThat(admin.previewCollection(Duration.ZERO).artifacts())
        .extracting(StoredArtifact::address)
        .containsExactly(unused);
    assertThat(admin.collect(Duration.ZERO).bytes()).isEqualTo(6);
    assertRefused(ErrorCode.NOT_FOUND, () -> admin.verifyArtifact(unused));
    admin.exportArtifact(used, folder.resolve("out/a"));
    assertThat(folder.resolve("out/a")).hasContent("violet");
    assertRefused(ErrorCode.NOT_FOUND, () -> admin.importArtifact(folder));
  }

  @Test
  void a_damaged_run_is_named_and_keeps_its_artifacts_while_the_others_go_on() {
    Writ writ = open(KEEP);
    String digest = note(writ, "bad", "violet");
    String lost = note(writ, "good", "indigo");
    note(writ, "mislabelled", "green");
    tamper(
        Tenant.DEFAULT,
        "bad",
        0,
        entry -> withBody(entry, entry.body().replace("violet", "orange")));
    tamper(
        Tenant.DEFAULT,
        "mislabelled",
        1,
        entry -> Entry.of(2, entry.time(), "other", entry.step(), entry.body()));
    stored().stream()
        .filter(artifact -> artifact.address().equals(lost))
        .forEach(store.artifacts()::delete);

    Checkup checkup = admin.check();

    assertThat(checkup.runs()).isEqualTo(3);
    assertThat(checkup.damage())
        .extracting(Damage::subject)
        .containsExactly("run bad", "run mislabelled", "artifact " + lost);
    assertThat(admin.collect(Duration.ZERO).damage()).hasSize(2);
    assertThat(ids(admin.purge(ALL).runs())).containsExactly("good");
    assertThat(admin.verifyArtifact(digest)).isEqualTo(6);
  }
}
