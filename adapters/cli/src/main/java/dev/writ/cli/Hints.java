package dev.writ.cli;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Commands to suggest, ready to paste into a POSIX shell: on the same store and tenant. */
record Hints(@Nullable String store, Tenant tenant, @Nullable Path prices) {
  private static final Pattern PLAIN = Pattern.compile("[\\w@%+:,./-][\\w@%+=:,./#-]*");

  /** A run does not keep the price list, so resuming needs it again. */
  String resume(RunId run) {
    return prices == null
        ? command("resume", run.value())
        : command("resume", run.value(), "--prices", prices.toString());
  }

  String command(String... words) {
    List<String> all = new ArrayList<>(List.of(words));
    if (!tenant.equals(Tenant.DEFAULT)) {
      all.addAll(List.of("--tenant", tenant.name()));
    }
    if (store != null) {
      all.addAll(List.of("--store", store));
    }
    return all.stream().map(Hints::quote).collect(Collectors.joining(" ", "writ ", ""));
  }

  private static String quote(String word) {
    return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
