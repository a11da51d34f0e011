package dev.writ.core.runtime;

import dev.writ.core.event.RunSetup;
import dev.writ.core.secret.RunSecrets;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.tool.Access;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.function.Supplier;

/** What a run lets one tool use. */
public class AccessValue implements Access {
  private final RunSetup run;
  private final String tool;
  private final Authority authority;
  private final RunSecrets runSecrets;
  private final Supplier<List<Secret>> declared;

  public AccessValue(
      RunSetup run,
      String tool,
      Authority authority,
      RunSecrets runSecrets,
      Supplier<List<Secret>> declared) {
    this.run = run;
    this.tool = tool;
    this.authority = authority;
    this.runSecrets = runSecrets;
    this.declared = declared;
  }

  @Override
  public Tenant tenant() {
    return run.tenant();
  }

  @Override
  public RunId run() {
    return run.id();
  }

  @Override
  public JsonObject context() {
    return run.context();
  }

  @Override
  public Authority authority() {
    return authority;
  }

  @Override
  public JsonValue pinned() {
    return run.facts().pinned(tool);
  }

  @Override
  public String mask(String text) {
    return runSecrets.masker().mask(text);
  }

  @Override
  public String secret(Secret reference) {
    if (!declared.get().contains(reference)) {
      throw ToolException.notApplied(
              "The secret "
                  + reference
                  + " is not declared for this call. Only the tool itself, or a step's 'with' as written, can name one.")
          .withCode(ErrorCode.DENIED);
    }
    try {
      return runSecrets.resolve(reference, authority);
    } catch (WritException e) {
      throw ToolException.notApplied(e.failure().message()).withCode(e.code());
    }
  }
}
