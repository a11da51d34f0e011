package dev.writ.core.secret;

import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One run's secrets in one process. Thread-safe. */
public final class RunSecrets extends SecretReader {
  private final Catalog catalog;
  private final PlanValue plan;
  private final Map<Secret, Optional<Failure>> checked = new LinkedHashMap<>();

  private boolean loaded;

  public RunSecrets(Catalog catalog, PlanValue plan) {
    super(catalog);
    this.catalog = catalog;
    this.plan = plan;
  }

  /** The secrets that calls from this step to this tool may ask for. */
  public List<Secret> declared(StepSpec step, String tool) {
    ToolValue<?> code = catalog.tool(tool);
    return code == null ? List.of() : code.secretsFor(step.writtenFor(tool));
  }

  /**
   * Reads every secret that the plan declares, once, since any tool might come across any of them.
   *
   * @return what is wrong with each
   */
  public synchronized Map<Secret, Optional<Failure>> load(Authority authority) {
    if (!loaded) {
      for (StepSpec step : plan.allSpecs()) {
        for (String tool : plan.toolsOf(step)) {
          for (Secret secret : declared(step, tool)) {
            checked.computeIfAbsent(secret, unused -> check(secret, authority));
          }
        }
      }
      loaded = true;
    }
    return Collections.unmodifiableMap(checked);
  }

  private Optional<Failure> check(Secret secret, Authority authority) {
    try {
      resolve(secret, authority);
      return Optional.empty();
    } catch (WritException e) {
      return Optional.of(e.failure());
    }
  }
}
