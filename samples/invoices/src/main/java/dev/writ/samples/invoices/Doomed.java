package dev.writ.samples.invoices;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.run.Wait;
import java.io.IOException;
import java.nio.file.Path;

/** A second JVM that approves a payment, makes it, and is killed before Writ hears the result. */
final class Doomed {
  private Doomed() {}

  /** Runs {@link #main} and kills it as soon as it has paid. Returns what it paid. */
  static String approveAndDie(Path store, Path ledger, Wait approval, Path tmpdir)
      throws IOException {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + tmpdir, // A killed JVM leaves DuckDB's native library there.
                "-classpath",
                System.getProperty("java.class.path"),
                Doomed.class.getName(),
                store.toString(),
                ledger.toString(),
                approval.id())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      return requireNonNull(child.inputReader().readLine(), "The child JVM ended without paying.");
    } finally {
      // Through the handle, which unlike the process does not also close the child's input.
      child.toHandle().destroyForcibly();
      child.onExit().join();
    }
  }

  public static void main(String[] args) {
    Ledger ledger = new Ledger(Path.of(args[1]));
    Payables payables =
        new Payables(
            DemoModel.fromEnvironment(),
            payment -> {
              Ledger.Receipt receipt = ledger.pay(payment);
              System.out.println(receipt.invoice());
              System.in.read(); // Holds the receipt back until the kill.
              return receipt;
            });
    try (Writ writ = payables.open(Path.of(args[0]))) {
      writ.approve(args[2], "controller", "Matches the purchase order.").await();
    }
  }
}
