package dev.writ.cli;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Commands to suggest, ready to paste into a POSIX shell: on the same store or host, and tenant.
 */
record Hints(@Nullable String store, @Nullable String url, Tenant tenant, @Nullable Path prices) {
  private static final Pattern PLAIN = Pattern.compile("[\\w@%+:,./-][\\w@%+=:,./#-]*");

  /** A command that executes steps. A run does not keep the price list, so it is needed again. */
  String advance(String verb, RunId run) {
    return prices == null
        ? command(verb, run.value())
        : command(verb, run.value(), "--prices", prices.toString());
  }

  String command(String... words) {
    List<String> all = new ArrayList<>(List.of(words));
    if (!tenant.equals(Tenant.DEFAULT)) {
      all.addAll(List.of("--tenant", tenant.name()));
    }
    if (url != null) {
      all.addAll(List.of("--url", url));
    } else if (store != null) {
      all.addAll(List.of("--store", store));
    }
    return all.stream().map(Hints::quote).collect(Collectors.joining(" ", "writ ", ""));
  }

  private static String quote(String word) {
    return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
