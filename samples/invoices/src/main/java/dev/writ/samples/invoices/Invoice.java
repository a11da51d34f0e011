package dev.writ.samples.invoices;

import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/** An invoice. Writ checks these constraints before a rule, an approver or a tool sees one. */
record Invoice(
    @NotBlank String number,
    @NotBlank String supplier,
    @Positive @Digits(integer = 12, fraction = 2) BigDecimal amount) {
  private static final CSVFormat CSV = CSVFormat.DEFAULT.builder().setHeader().get();

  static List<Invoice> readAll(Path file) throws IOException {
    try (CSVParser rows = CSVParser.parse(file, StandardCharsets.UTF_8, CSV)) {
      return rows.stream()
          .map(
              row ->
                  new Invoice(
                      row.get("number"), row.get("supplier"), new BigDecimal(row.get("amount"))))
          .toList();
    }
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%s (%,.2f to %s)", number, amount, supplier);
  }
}
