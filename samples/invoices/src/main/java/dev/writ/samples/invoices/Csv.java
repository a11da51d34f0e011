package dev.writ.samples.invoices;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads a CSV file whose first line names its columns. */
final class Csv {
  private static final CSVFormat FORMAT = CSVFormat.DEFAULT.builder().setHeader().get();

  private Csv() {}

  static <T> List<T> read(Path file, Function<CSVRecord, T> each) throws IOException {
    try (CSVParser rows = CSVParser.parse(file, StandardCharsets.UTF_8, FORMAT)) {
      return rows.stream().map(each).toList();
    }
  }
}
