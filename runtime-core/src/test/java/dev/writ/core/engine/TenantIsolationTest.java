package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TenantIsolationTest extends CareFixture {
  private static final Tenant OTHER = Tenant.of("ACME");

  @Test
  void no_call_reaches_another_tenants_run_approval_or_artifact() {
    Writ writ = open(KEEP, pay.askWhen(payment -> true));
    String digest = note(writ.tenant(ACME), "n1", "violet");
    String wait = onlyWait(run(writ.tenant(ACME), PAY));
    List<Entry> before = store.journal().read(ACME, ID);
    Runs other = writ.tenant(OTHER);
    Admin theirs = admin.tenant(OTHER);

    List<Runnable> calls =
        List.of(
            () -> other.run(ID),
            () -> other.resume(ID),
            () -> other.cancel(ID, "eve", ""),
            () -> other.approve(wait, "eve"),
            () -> other.deny(wait, "eve", ""),
            () -> other.signal(wait, 1, "eve", ""),
            () -> other.reconcile(wait, Reconciliation.notApplied(), "eve", ""),
            () -> other.attest(ID, "review", Map.of(), "eve"),
            () -> other.preview(Derivation.fork(RunId.of("n1"))),
            () -> other.derive(Derivation.fork(RunId.of("n1")), "eve", ""),
            () -> other.artifact(digest),
            () -> theirs.verifyArtifact(digest),
            () -> theirs.exportArtifact(digest, folder.resolve("stolen")),
            () -> theirs.purge(Retention.runs(RunId.of("n1"))));
    calls.forEach(call -> assertRefused(ErrorCode.NOT_FOUND, call::run));
    assertRefused(ErrorCode.INVALID_USE, () -> other.list(RunQuery.all().tenant(ACME)));
    assertRefused(ErrorCode.INVALID_USE, () -> theirs.tenant(ACME));
    assertRefused(
        ErrorCode.INVALID_USE, () -> theirs.forEachRun(RunQuery.all().tenant(ACME), run -> {}));

    assertThat(other.list(RunQuery.all())).isEmpty();
    assertThat(theirs.artifacts()).isEmpty();
    assertThat(theirs.check().runs()).isZero();
    assertThat(store.journal().read(ACME, ID)).isEqualTo(before);
  }

  @Test
  void copying_and_purging_a_tenant_leave_the_same_ids_and_bytes_of_another_alone() {
    Writ writ = open(KEEP);
    String digest = note(writ.tenant(ACME), "n1", "violet");
    note(writ.tenant(OTHER), "n1", "violet");
    store.artifacts().put(ACME, bytes("orphan"));
    assertRefused(ErrorCode.INVALID_USE, () -> admin.purge(Retention.wholeTenant()));
    Store copy = Store.inMemory();

    admin.tenant(OTHER).copyTo(copy);
    admin.tenant(OTHER).purge(Retention.wholeTenant());
    admin.tenant(OTHER).collect(Duration.ZERO);

    assertThat(copy.journal().find(RunQuery.all()))
        .extracting(RunSummary::tenant)
        .containsExactly(OTHER);
    assertThat(Admin.of(copy).artifacts())
        .extracting(StoredArtifact::tenant)
        .containsExactly(OTHER);
    assertRefused(ErrorCode.INVALID_USE, () -> admin.copyTo(copy));
    assertThat(stored()).extracting(StoredArtifact::tenant).containsExactly(ACME, ACME);
    assertSucceeded(writ.tenant(ACME).run(RunId.of("n1")));
    assertThat(writ.tenant(ACME).artifact(digest)).hasContent("violet");
  }
}
