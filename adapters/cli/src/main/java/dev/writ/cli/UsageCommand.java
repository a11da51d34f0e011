package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.run.LimitUsage;
import dev.writ.server.internal.ControlJson;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "usage", description = "Show what is used and left of a limit that spans runs.")
final class UsageCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "LIMIT", description = "The limit's name.")
  String limit = "";

  @Parameters(
      index = "1..*",
      paramLabel = "KEY",
      description = "A value for each expression of the limit's 'per'.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--flow",
      paramLabel = "FLOW",
      description =
          "The manifest that declares the limit. With --url, the name of one of the host's flows will do.")
  @Nullable Path flow;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "The policy that declares it, such as the ceiling.")
  @Nullable Path policy;

  @Mixin PackOptions packs = new PackOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    LimitUsage usage = read(host);
    List<List<String>> rows =
        List.of(
            List.of("max", usage.max().toPlainString()),
            List.of("used", usage.used().toPlainString()),
            List.of("left", usage.left().toPlainString()),
            List.of("waiting", usage.waiting().toPlainString()));
    return new Report(
        Exit.SUCCESS,
        ControlJson.usage(limit, usage),
        new Page()
            .line("Limit " + limit + (key.isEmpty() ? "" : " for " + String.join(", ", key)))
            .table("  ", rows));
  }

  private LimitUsage read(Host host) {
    if (policy != null && flow == null) {
      return owner.open(host).usage(Policy.read(policy), limit, key.toArray());
    } else if (policy != null || flow == null) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Say where the limit is declared, with either --flow or --policy.");
    }
    Flow manifest = host.flow(flow, packs, null, false);
    return host.isRemote()
        ? host.remote(owner.tenant).usage(manifest, limit, key)
        : owner.open(host).usage(Host.plan(manifest).policy(), limit, key.toArray());
  }
}
