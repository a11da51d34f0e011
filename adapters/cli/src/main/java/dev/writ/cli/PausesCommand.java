package dev.writ.cli;

import dev.writ.run.Pause;
import dev.writ.server.internal.ControlJson;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "pauses", description = "List the rules that are paused, oldest first.")
final class PausesCommand implements Subcommand {
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    return report(new Page(), owner.open(host).pauses());
  }

  /** The pauses, below what the page already says. */
  static Report report(Page page, List<Pause> pauses) {
    List<List<String>> rows = new ArrayList<>(List.of(List.of("PAUSED", "SINCE", "BY", "REASON")));
    for (Pause pause : pauses) {
      String since = pause.since().truncatedTo(ChronoUnit.SECONDS).toString();
      rows.add(List.of(pause.rule(), since, pause.actor(), pause.reason()));
    }
    return new Report(
        Exit.SUCCESS,
        ControlJson.pauses(pauses),
        pauses.isEmpty() ? page.line("Nothing is paused.") : page.table("", rows));
  }
}
