package dev.writ.local;

import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.tool.Resolver;
import java.io.IOException;

/** Confines the {@code path} of a file tool's input to one kind of grant. */
record PathResolver(Grant grant) implements Resolver<JsonValue> {
  @Override
  public JsonValue pin(Authority authority) throws IOException {
    return Workspace.pin(authority, grant);
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    String path = input.asObject().find("path").map(JsonValue::asText).orElse(".");
    return input.asObject().with("path", new Workspace(authority, pinned).authorise(path, grant));
  }
}
