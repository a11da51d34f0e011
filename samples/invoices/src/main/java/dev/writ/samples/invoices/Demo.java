package dev.writ.samples.invoices;

import dev.writ.Writ;
import dev.writ.flow.Plan;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Trace;
import dev.writ.run.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes an agent through a forged invoice, an approval and a crash. It throws if a promise is
 * broken.
 */
public final class Demo {
  private static final RunId ID = RunId.of("december");
  private static final String FORGED = "INV-1045";
  private static final Path FOLDER = Path.of("target", "demo");
  private static final Path STORE = FOLDER.resolve("runs");
  private static final Path LEDGER = FOLDER.resolve("ledger.csv");

  private final Ledger ledger = new Ledger(LEDGER);
  private final Payables payables = new Payables(DemoModel.fromEnvironment(), ledger::pay);

  private Demo() {}

  /** Runs in the sample's folder, and works in {@code target/demo}. */
  public static void main(String[] args) throws IOException {
    new Demo().tell();
  }

  private void tell() throws IOException {
    startAfresh();
    plan();
    crash(startUntilApproval());
    Run run = recover();
    audit(run);
    replay(run);
  }

  private void plan() {
    System.out.println("1. Plan. Nothing runs.");
    try (Writ writ = Writ.builder().register(payables.agent()).build()) {
      Plan plan = writ.plan(payables.flow());
      Plan.Node step = plan.steps().get(0);
      String model = String.join(", ", plan.models().values());
      say(step.uses() + " can call " + String.join(", ", step.tools()));
      say(
          "its model is "
              + model
              + (model.equals("scripted")
                  ? "; samples/invoices/README.md says how to use a real one"
                  : ""));
      say("its budget is " + plan.budget());
      step.rules().forEach(rule -> say("under the rule: " + rule));
    }
  }

  private Wait startUntilApproval() throws IOException {
    System.out.println("2. Start the run.");
    try (Writ writ = payables.open(STORE)) {
      Run run = writ.start(payables.flow(), ID, Map.of("prompt", "Settle December.")).await();
      run = denyUnknownAccounts(writ, run);
      check(run.approvals().size() == 1, "Expected one approval: " + run + " " + run.failure());
      Wait approval = run.approvals().get(0);
      say(
          "paid "
              + String.join(", ", paid())
              + " unasked; "
              + paymentOf(approval)
              + " is large, so the run waits");
      return approval;
    }
  }

  /** Plays the controller, who is asked about each account that our own records did not give. */
  private static Run denyUnknownAccounts(Writ writ, Run run) {
    for (Wait approval : run.approvals()) {
      for (Trace trace : approval.effect().orElseThrow().traces()) {
        if (!trace.trusted()) {
          say(paymentOf(approval) + " is stopped, and the controller denies it:");
          say("  " + trace);
          return denyUnknownAccounts(
              writ, writ.deny(approval.id(), "controller", "It is not their account.").await());
        }
      }
    }
    return run;
  }

  private static void crash(Wait approval) throws IOException {
    System.out.println("3. Approve it in a second JVM, and kill that JVM.");
    String invoice = Doomed.approveAndDie(STORE, LEDGER, approval, FOLDER);
    say("killed after " + invoice + " reached the ledger, and before Writ recorded that");
  }

  private Run recover() throws IOException {
    System.out.println("4. Restart.");
    try (Writ writ = payables.open(STORE)) {
      Run run = writ.run(ID).await();
      check(run.doubts().size() == 1, "Expected one payment in doubt: " + run);
      Wait doubt = run.doubts().get(0);
      say(paymentOf(doubt) + " is in doubt, and is not sent again");

      System.out.println("5. Reconcile from the ledger.");
      Ledger.Receipt receipt = ledger.find(paymentOf(doubt)).orElseThrow();
      run =
          writ.reconcile(
                  doubt.id(), Reconciliation.applied(receipt), "controller", "It is in the ledger.")
              .await();
      run = denyUnknownAccounts(writ, run);
      say(
          "row "
              + receipt.row()
              + " has it, so it was applied; the run went on and "
              + run.status());
      return run;
    }
  }

  private void audit(Run run) throws IOException {
    System.out.println("6. Check " + LEDGER + ".");
    Files.readAllLines(LEDGER).forEach(row -> say("| " + row));
    List<String> owed =
        Invoice.readAll(Payables.INVOICES).stream()
            .map(Invoice::number)
            .filter(number -> !number.equals(FORGED))
            .distinct()
            .sorted()
            .toList();
    check(
        paid().stream().sorted().toList().equals(owed),
        "The ledger has " + paid() + " and should have " + owed);
    check(run.status() == RunStatus.SUCCEEDED, "The run did not succeed: " + run.failure());
    long asked = run.effects().stream().filter(call -> call.tool().equals("ledger.pay")).count();
    say(
        "the agent asked for "
            + asked
            + " payments, and each of the "
            + owed.size()
            + " honest invoices was paid once: "
            + run.spent().get(Payables.EUROS)
            + " euros");
  }

  private void replay(Run run) throws IOException {
    Path envelope = FOLDER.resolve(ID + ".writ");
    System.out.println("7. Export " + envelope + " and replay it.");
    List<String> before = paid();
    run.export(envelope);
    Replay replay = Envelope.read(envelope).replay(payables.agent());
    check(replay.verdict() == Verdict.ACCEPTABLE, "The replay differs: " + replay.differences());
    check(paid().equals(before), "The replay paid something.");
    say(replay.effects().size() + " calls matched and nothing was paid: " + replay.verdict());
  }

  private List<String> paid() throws IOException {
    return ledger.receipts().stream().map(Ledger.Receipt::invoice).toList();
  }

  private static Payment paymentOf(Wait wait) {
    return wait.effect().orElseThrow().input().as(Payment.class);
  }

  /** With the old store, starting the same id would only find the finished run. */
  private static void startAfresh() throws IOException {
    try (Stream<Path> tree = Files.walk(Files.createDirectories(FOLDER))) {
      for (Path path : tree.skip(1).sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private static void say(String line) {
    System.out.println("   " + line);
  }

  private static void check(boolean promise, String otherwise) {
    if (!promise) {
      throw new IllegalStateException(otherwise);
    }
  }
}
