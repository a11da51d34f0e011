package dev.writ.cli;

import dev.writ.admin.Checkup;
import dev.writ.admin.Damage;
import dev.writ.json.Json;
import dev.writ.retrieval.LuceneMemory;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description = {
      "Verify every run's chain, every artifact and long-term memory, and name what is damaged.",
      "",
      "It lists what it could not read as damage, and then exits with 4."
    })
final class CheckCommand implements Subcommand {
  @Mixin ScopeOption scope = new ScopeOption();

  @Override
  public Report execute(Host host) {
    Store store = host.storage().existing().open();
    Checkup found = scope.admin(store).check();
    List<Damage> damage = new ArrayList<>(found.damage());
    // Memory's folders are named by hashes, so it is checked only as a whole.
    host.storage()
        .memory(store)
        .filter(unused -> scope.tenant == null)
        .map(LuceneMemory::check)
        .orElse(List.of())
        .forEach(failure -> damage.add(Damage.of(Tenant.DEFAULT, "memory", failure)));
    return Damages.report(
        Json.object()
            .with("runs", found.runs())
            .with("artifacts", found.artifacts())
            .with("sound", damage.isEmpty()),
        new Page()
            .line(
                "Checked "
                    + Page.count(found.runs(), "run")
                    + " and "
                    + Page.count(found.artifacts(), "artifact")
                    + ": "
                    + damage.size()
                    + " damaged."),
        damage);
  }
}
