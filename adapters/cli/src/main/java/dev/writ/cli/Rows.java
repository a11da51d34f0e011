package dev.writ.cli;

import dev.writ.flow.Budget;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The tables that plans and runs have in common. */
final class Rows {
  private Rows() {}

  static List<List<String>> models(Map<String, String> ids) {
    return ids.entrySet().stream()
        .map(model -> List.of(model.getKey(), model(model.getValue())))
        .toList();
  }

  static String model(String id) {
    return id.equals("scripted")
        ? "scripted: its replies come from a script, not from a provider"
        : id;
  }

  static List<List<String>> amounts(Map<String, BigDecimal> amounts, List<String> estimated) {
    List<List<String>> rows = new ArrayList<>();
    amounts.forEach(
        (counter, amount) -> {
          String unit = counter.equals(Budget.TIME) ? "s" : "";
          rows.add(
              List.of(
                  counter,
                  amount.toPlainString()
                      + unit
                      + (estimated.contains(counter) ? " (estimated)" : "")));
        });
    return rows;
  }
}
