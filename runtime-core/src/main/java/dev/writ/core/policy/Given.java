package dev.writ.core.policy;

import dev.writ.json.JsonObject;
import java.util.List;
import java.util.Map;

/**
 * What a run was given at its start, as one layer of its policy may read it. It has no {@code
 * equals}, so that it is cheap to look up by.
 */
public final class Given {
  public static final Given NOTHING =
      new Given(JsonObject.EMPTY, JsonObject.EMPTY, new UserInputs(List.of(), List.of()), Map.of());

  final JsonObject context;
  final JsonObject inputs;
  final UserInputs user;

  /** By the name of a set, the results that the run's tools say they vouch for. */
  final Map<String, List<TrustSet.Results>> vouched;

  public Given(
      JsonObject context,
      JsonObject inputs,
      UserInputs user,
      Map<String, List<TrustSet.Results>> vouched) {
    this.context = context;
    this.inputs = inputs;
    this.user = user;
    this.vouched = vouched;
  }
}
