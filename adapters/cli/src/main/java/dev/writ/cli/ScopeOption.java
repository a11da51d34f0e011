package dev.writ.cli;

import dev.writ.admin.Admin;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Shared by the commands that look after a whole store. */
final class ScopeOption {
  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description =
          "Only this tenant's data. Default: every tenant's, with ids, digests and a purge's context taken as those of 'default'.")
  @Nullable Tenant tenant;

  Admin admin(Store store) {
    return tenant == null ? Admin.of(store) : Admin.of(store).tenant(tenant);
  }
}
