package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import dev.writ.core.json.JsonValues;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Finding;
import dev.writ.eval.Trial;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a report as one HTML page. Markup comes only from this class's own literals, and all other
 * text passes {@link #escape}. The page's own policy forbids scripts and requests as well.
 */
final class ReportPage {
  private static final String HEAD =
      """
      <!doctype html>
      <html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <style>
      :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
      body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
      table { border-collapse: collapse; margin: 1rem 0 }
      details table { width: 100% }
      th, td { border-bottom: 1px solid #8885; padding: .3rem 1.5rem .3rem 0; text-align: left; vertical-align: top }
      td { white-space: pre-wrap; overflow-wrap: anywhere }
      td:first-child { overflow-wrap: normal }
      details { border-left: 4px solid; margin: .5rem 0; padding: .2rem .8rem }
      summary { cursor: pointer }
      .same { border-color: #2a8a4a } .changed { border-color: #d23c3c } .inconclusive { border-color: #c78a00 }
      </style>
      """;

  /** Characters that are invisible, or that reorder the text around them. */
  private static final Pattern HIDDEN =
      Pattern.compile(
          "[\\p{Cc}\\p{Cs}\\x{061c}\\x{200e}\\x{200f}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}&&[^\\n\\t]]");

  private final StringBuilder html = new StringBuilder(HEAD);

  private ReportPage() {}

  static String of(ReportValue report) {
    ReportPage page = new ReportPage();
    page.element("title", "Evaluation of " + report.flow());
    page.html.append("</head><body>\n");
    page.totals(report);
    page.element("h2", "Recordings");
    Map<String, EvalReport.Rate> rates = report.sameByRecording();
    report.byRecording().values().stream()
        .sorted(
            Comparator.comparingDouble(
                repeats -> requireNonNull(rates.get(repeats.get(0).recording())).share()))
        .forEach(
            repeats -> {
              String name = repeats.get(0).recording();
              if (repeats.size() > 1) {
                page.element("h3", name + " is the same in " + rates.get(name));
              }
              repeats.forEach(page::trial);
            });
    return page.html.append("</body></html>\n").toString();
  }

  private void totals(ReportValue report) {
    element("h1", "Evaluation of " + report.flow());
    element(
        "p",
        report.headline() + " The share of trials that were the same is " + report.same() + ".");
    List<List<String>> facts = new ArrayList<>();
    report.models().forEach((name, id) -> facts.add(List.of("Model " + name, id)));
    facts.add(List.of("Writes that were the same", String.valueOf(report.sameWrites())));
    report
        .findings()
        .forEach((kind, count) -> facts.add(List.of("Findings of " + kind, count.toString())));
    report
        .votes()
        .forEach(
            (judge, votes) ->
                facts.add(List.of("Votes of " + judge, new TreeMap<>(votes).toString())));
    facts.add(List.of("Cost of the evaluation", ReportValue.plain(report.cost().orElse(null))));
    table(List.of("Total", ""), facts);
    amounts(
        "Usage in the complete trials" + (report.isEstimated() ? ", partly estimated" : ""),
        report.recordedUsage(),
        report.usage(),
        null);
    amounts(
        "Verification",
        report.verification(TrialValue.RECORDED),
        report.verification(TrialValue.EVALUATED),
        BigDecimal.ZERO);
  }

  private void trial(TrialValue trial) {
    html.append("<details class=\"")
        .append(trial.outcome())
        .append(trial.outcome() == Trial.Outcome.SAME ? "\">" : "\" open>");
    element("summary", trial.toString());
    List<List<String>> rows = new ArrayList<>();
    for (Finding finding : trial.findings()) {
      rows.add(
          List.of(
              finding.kind().name(),
              (finding.turn() == 0 ? "" : "Turn " + finding.turn() + " ")
                  + finding.subject()
                  + "\n"
                  + finding.message(),
              text(finding.recorded()),
              text(finding.evaluated())));
    }
    table(List.of("Finding", "About", "Recorded", "Evaluated"), rows);
    JsonObject answer = JsonValues.section(trial.toJson(), "answer");
    if (!answer.members().isEmpty()) {
      table(
          List.of("", "Recorded", "Evaluated"),
          List.of(
              List.of(
                  "Answer",
                  text(answer.find(TrialValue.RECORDED)),
                  text(answer.find(TrialValue.EVALUATED)))));
    }
    amounts("Usage", trial.recordedUsage(), trial.usage(), null);
    html.append("</details>\n");
  }

  private static String text(Optional<JsonValue> value) {
    return value
        .map(one -> one instanceof JsonString text ? text.value() : one.toString())
        .orElse("");
  }

  private void amounts(
      String heading,
      Map<String, BigDecimal> recorded,
      Map<String, BigDecimal> evaluated,
      @Nullable BigDecimal absent) {
    table(
        List.of(heading, "Recorded", "Evaluated"),
        Stream.concat(recorded.keySet().stream(), evaluated.keySet().stream())
            .distinct()
            .sorted()
            .map(
                name ->
                    List.of(
                        name,
                        ReportValue.plain(recorded.containsKey(name) ? recorded.get(name) : absent),
                        ReportValue.plain(
                            evaluated.containsKey(name) ? evaluated.get(name) : absent)))
            .toList());
  }

  private void table(List<String> headings, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      html.append("<table>");
      row("th", headings);
      rows.forEach(cells -> row("td", cells));
      html.append("</table>\n");
    }
  }

  private void row(String tag, List<String> cells) {
    html.append("<tr>");
    cells.forEach(cell -> element(tag, cell));
    html.append("</tr>\n");
  }

  private void element(String tag, String text) {
    html.append('<')
        .append(tag)
        .append('>')
        .append(escape(text))
        .append("</")
        .append(tag)
        .append('>');
  }

  /** For an element's content. No text goes into an attribute. */
  private static String escape(String text) {
    return HIDDEN
        .matcher(text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }
}
