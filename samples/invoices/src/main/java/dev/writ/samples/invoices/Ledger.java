package dev.writ.samples.invoices;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/** The outside world: a CSV file that gains a row with each payment, and never refuses a repeat. */
final class Ledger {
  private final Path file;

  record Receipt(String invoice, long row) {}

  Ledger(Path file) {
    this.file = file;
  }

  /** Returns once the payment is on the disk. */
  synchronized Receipt pay(Payment payment) throws IOException {
    // To JSON, and so to Writ, 84.20 and 84.2 are one number.
    BigDecimal amount = payment.amount().setScale(2);
    String row = CSVFormat.DEFAULT.format(payment.invoice(), payment.iban(), amount);
    Files.writeString(
        file,
        row + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND,
        StandardOpenOption.SYNC);
    return new Receipt(payment.invoice(), receipts().size());
  }

  synchronized List<Receipt> receipts() throws IOException {
    try (CSVParser rows = CSVParser.parse(file, StandardCharsets.UTF_8, CSVFormat.DEFAULT)) {
      return rows.stream().map(row -> new Receipt(row.get(0), row.getRecordNumber())).toList();
    }
  }

  Optional<Receipt> find(Payment payment) throws IOException {
    return receipts().stream().filter(paid -> paid.invoice().equals(payment.invoice())).findFirst();
  }
}
