package dev.writ.mcp;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.local.Program;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.tool.Access;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A server that is a child process. Each variable is a text or a reference to a secret. */
record StdioEndpoint(List<String> command, String cwd, JsonObject env) implements Endpoint {
  StdioEndpoint {
    if (command.isEmpty()) {
      throw Server.invalid("A server's command must begin with an executable.");
    }
    references(env); // Refuses what is no reference.
  }

  private static List<Secret> references(JsonObject env) {
    return env.members().values().stream()
        .filter(value -> !(value instanceof JsonString))
        .map(Secret::fromJson)
        .toList();
  }

  private Program program() {
    return Program.of(command).cwd(cwd);
  }

  @Override
  public JsonValue pin(Authority authority) throws IOException {
    return program().pin(authority);
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    program().check(authority, pinned);
    return input;
  }

  @Override
  public List<Secret> secrets() {
    return references(env);
  }

  @Override
  public Map<String, String> credentials(Access access) {
    Map<String, String> variables = new HashMap<>();
    env.members()
        .forEach(
            (name, value) ->
                variables.put(
                    name,
                    value instanceof JsonString text
                        ? text.value()
                        : access.secret(Secret.fromJson(value))));
    return variables;
  }

  @Override
  public Object context(Access access) {
    return List.of(access.authority().workspace(), access.pinned());
  }

  @Override
  public Channel open(Access access, Map<String, String> credentials) {
    return StdioChannel.over(
        program().start(access.authority(), access.pinned(), credentials, Rpc.MAX_MESSAGE_BYTES));
  }
}
