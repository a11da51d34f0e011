package dev.writ.cli;

import dev.writ.Runs;
import dev.writ.run.Tenant;
import picocli.CommandLine.Option;

/** Shared by the commands that use a store. */
final class TenantOption {
  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "The owner of the runs. Default: 'default'.")
  Tenant tenant = Tenant.DEFAULT;

  Runs open(Host host) {
    return host.open(tenant);
  }
}
