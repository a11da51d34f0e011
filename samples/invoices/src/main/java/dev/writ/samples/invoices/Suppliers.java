package dev.writ.samples.invoices;

import dev.writ.annotation.Vouches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Our own records of our suppliers. No sender of an invoice can change them. */
record Suppliers(List<Supplier> suppliers) {
  record Supplier(String name, @Vouches("accounts") String iban) {}

  static Suppliers read(Path file) throws IOException {
    return new Suppliers(Csv.read(file, row -> new Supplier(row.get("name"), row.get("iban"))));
  }

  String accountOf(String name) {
    return suppliers.stream()
        .filter(one -> one.name().equals(name))
        .findFirst()
        .orElseThrow()
        .iban();
  }
}
