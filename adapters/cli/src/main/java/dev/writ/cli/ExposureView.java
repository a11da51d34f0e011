package dev.writ.cli;

import dev.writ.flow.Exposure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An exposure in the words of its {@code toString}. Each line is a row of its own, so that a line
 * break in a manifest's rule cannot pass for a line of the report.
 */
final class ExposureView {
  private ExposureView() {}

  static List<List<String>> rows(Exposure exposure) {
    List<String> lines = new ArrayList<>();
    for (Exposure.Write write : exposure.writes()) {
      lines.add(write.tool() + " in step " + write.step() + (write.isOpen() ? ": open" : ""));
      lines.add("  outside text: " + listed(write.sources().stream(), "none"));
      lines.add(
          "  traced: "
              + listed(
                  write.traced().entrySet().stream()
                      .map(one -> one.getKey() + " to " + String.join(" and ", one.getValue())),
                  "nothing"));
      lines.add(
          "  always before it: "
              + listed(write.guards().stream().map(Exposure.Guard::name), "nothing"));
      write.rules().forEach(rule -> lines.add("    " + rule));
    }
    if (lines.isEmpty()) {
      lines.add("No step can write.");
    }
    lines.add(
        "With nobody asked, one run can spend: "
            + listed(
                exposure.unasked().entrySet().stream()
                    .map(one -> one.getKey() + " " + one.getValue()),
                "nothing"));
    return lines.stream().map(List::of).toList();
  }

  private static String listed(Stream<String> items, String none) {
    String text = items.collect(Collectors.joining(", "));
    return text.isEmpty() ? none : text;
  }
}
