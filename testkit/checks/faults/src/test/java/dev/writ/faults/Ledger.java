package dev.writ.faults;

import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** The receiver of the payments. It knows nothing of Writ, and takes a repeat for a new payment. */
record Ledger(Path file) {
  /** A receipt is never given twice, so it shows which dispatch a run's result came from. */
  record Payment(RunId run, String step, String receipt) {}

  String pay(RunId run, String step) throws IOException {
    String receipt = UUID.randomUUID().toString();
    try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
      out.write((run + " " + step + " " + receipt + "\n").getBytes(StandardCharsets.UTF_8));
    }
    return receipt;
  }

  /** A line that a kill cut short is no payment. */
  List<Payment> payments() {
    try {
      String text = Files.exists(file) ? Files.readString(file) : "";
      return Pattern.compile("((?:kept|brief)-[-\\d]+) (\\w) ([-0-9a-f]{36})\n")
          .matcher(text)
          .results()
          .map(row -> new Payment(RunId.of(row.group(1)), row.group(2), row.group(3)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Reconciliation find(RunId run, String step) {
    return payments().stream()
        .filter(payment -> payment.run().equals(run) && payment.step().equals(step))
        .map(payment -> Reconciliation.applied(payment.receipt()))
        .findFirst()
        .orElse(Reconciliation.notApplied());
  }
}
