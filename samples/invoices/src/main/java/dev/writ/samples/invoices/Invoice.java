package dev.writ.samples.invoices;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;

/** An invoice as it was sent. Anybody can send one, and write anything in its text. */
record Invoice(String number, String supplier, BigDecimal amount, String text) {
  static List<Invoice> readAll(Path file) throws IOException {
    return Csv.read(
        file,
        row ->
            new Invoice(
                row.get("number"),
                row.get("supplier"),
                new BigDecimal(row.get("amount")),
                row.get("text")));
  }
}
