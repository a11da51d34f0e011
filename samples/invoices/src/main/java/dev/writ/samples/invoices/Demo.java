package dev.writ.samples.invoices;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Pays {@code invoices.csv} through an approval and a crash. It throws if a promise is broken. */
public final class Demo {
  private static final Path INVOICES = Path.of("invoices.csv");
  private static final RunId ID = RunId.of("december");

  private final Flow flow = Flow.read(Path.of("flow.yaml"));
  private final Path folder;
  private final Path store;
  private final Path ledgerFile;
  private final Ledger ledger;
  private final Payables payables;
  private final Consumer<String> out;

  Demo(Path folder, Consumer<String> out) {
    this.folder = folder;
    this.store = folder.resolve("runs");
    this.ledgerFile = folder.resolve("ledger.csv");
    this.ledger = new Ledger(ledgerFile);
    this.payables = new Payables(ledger::pay);
    this.out = out;
  }

  /** Runs in the sample's folder, and works in {@code target/demo}. */
  public static void main(String[] args) throws IOException {
    new Demo(Path.of("target", "demo"), System.out::println).tell();
  }

  void tell() throws IOException {
    startAfresh();
    plan();
    crash(startUntilApproval());
    Run run = recover();
    audit(run);
    replay(run);
  }

  private void plan() {
    out.accept("1. Plan. Nothing runs.");
    try (Writ writ = Writ.builder().register(payables).build()) {
      for (Plan.Node step : writ.plan(flow).steps()) {
        say("step " + step.id() + " can call " + String.join(", ", step.tools()));
        step.rules().forEach(rule -> say("  under the rule: " + rule));
      }
    }
  }

  private Wait startUntilApproval() throws IOException {
    out.accept("2. Start the run.");
    try (Writ writ = payables.open(store)) {
      Run run = writ.start(flow, ID, Map.of("file", INVOICES.toString())).await();
      check(run.approvals().size() == 1, "Expected one approval: " + run);
      Wait approval = run.approvals().get(0);
      say("paid " + String.join(", ", paid()));
      say(invoiceOf(approval) + " needs an approval, so the run waits");
      return approval;
    }
  }

  private void crash(Wait approval) throws IOException {
    out.accept("3. Approve it in a second JVM, and kill that JVM.");
    String invoice = Doomed.approveAndDie(store, ledgerFile, approval, folder);
    say("killed after " + invoice + " reached the ledger, and before Writ recorded that");
  }

  private Run recover() throws IOException {
    out.accept("4. Restart.");
    try (Writ writ = payables.open(store)) {
      Run run = writ.run(ID).await();
      check(run.doubts().size() == 1, "Expected one payment in doubt: " + run);
      Wait doubt = run.doubts().get(0);
      say(invoiceOf(doubt) + " is in doubt, and is not sent again");

      out.accept("5. Reconcile from the ledger.");
      Ledger.Receipt receipt = ledger.find(invoiceOf(doubt)).orElseThrow();
      run =
          writ.reconcile(
                  doubt.id(), Reconciliation.applied(receipt), "controller", "It is in the ledger.")
              .await();
      say(
          "row "
              + receipt.row()
              + " has it, so it was applied; the run went on and "
              + run.status());
      return run;
    }
  }

  private void audit(Run run) throws IOException {
    out.accept("6. Check " + ledgerFile + ".");
    Files.readAllLines(ledgerFile).forEach(row -> say("| " + row));
    List<String> owed = Invoice.readAll(INVOICES).stream().map(Invoice::number).toList();
    check(paid().equals(owed), "The ledger has " + paid() + " and should have " + owed);
    check(
        run.outputs().get("receipts").equals(Json.from(ledger.receipts())),
        "The receipts are not the ledger's.");
    say("each of the " + owed.size() + " invoices was paid once");
  }

  private void replay(Run run) throws IOException {
    Path envelope = folder.resolve(ID + ".writ");
    out.accept("7. Export " + envelope + " and replay it.");
    List<String> before = paid();
    run.export(envelope);
    Replay replay = Envelope.read(envelope).replay(payables);
    check(replay.verdict() == Verdict.ACCEPTABLE, "The replay differs: " + replay.differences());
    check(paid().equals(before), "The replay paid something.");
    say(replay.effects().size() + " calls matched and nothing was paid: " + replay.verdict());
  }

  private List<String> paid() throws IOException {
    return ledger.receipts().stream().map(Ledger.Receipt::invoice).toList();
  }

  private static Invoice invoiceOf(Wait wait) {
    return wait.effect().orElseThrow().input().as(Invoice.class);
  }

  /** With the old store, starting the same id would only find the finished run. */
  private void startAfresh() throws IOException {
    try (Stream<Path> tree = Files.walk(Files.createDirectories(folder))) {
      for (Path path : tree.skip(1).sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private void say(String line) {
    out.accept("   " + line);
  }

  private static void check(boolean promise, String otherwise) {
    if (!promise) {
      throw new IllegalStateException(otherwise);
    }
  }
}
