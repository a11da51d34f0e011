package dev.writ.mcp;

import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.tool.Access;
import dev.writ.tool.Resolver;
import java.util.List;
import java.util.Map;

/**
 * Where a server is. As its tools' resolver it holds every call to the run's grants, also one that
 * will use a connection which another run opened.
 */
sealed interface Endpoint extends Resolver<JsonValue> permits StdioEndpoint, HttpEndpoint {
  List<Secret> secrets();

  /** The variables or headers, with the values that their secrets have now. */
  Map<String, String> credentials(Access access);

  /** What else two runs must have in common to mean the same server by this endpoint. */
  Object context(Access access);

  Channel open(Access access, Map<String, String> credentials);
}
