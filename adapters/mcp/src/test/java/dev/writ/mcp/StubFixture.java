package dev.writ.mcp;

import dev.writ.json.JsonObject;
import dev.writ.policy.Secret;
import dev.writ.run.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A runtime and a stub, whose tool {@code note} the flows call. */
abstract class StubFixture<S extends Stub> extends Fixture {
  static final Map<String, String> HELLO = Map.of("text", "héllo\nworld");
  static final String CALL = "tools/call";

  S stub;

  abstract S newStub() throws IOException;

  @BeforeEach
  void startStub() throws IOException {
    stub = newStub();
  }

  @AfterEach
  void stopStub() throws IOException {
    writ.close();
    stub.close();
  }

  JsonObject note() {
    return note(stub.settings());
  }

  JsonObject note(JsonObject server) {
    return manifest(stub.grants(), server, "note", HELLO);
  }

  JsonObject note(String setting, Object value) {
    return note(stub.settings().with("tools", Map.of("note", Map.of(setting, value))));
  }

  JsonObject asking(JsonObject manifest) {
    return manifest.with("policy", stub.grants().with("ask", List.of("tool:mcp:s/*")));
  }

  Run approve(Run waiting) {
    return writ.approve(waiting.approvals().get(0).id(), "ada").await();
  }

  /** A flow that passes the server a secret, which has this value from now on. */
  JsonObject withToken(String value) throws IOException {
    Files.writeString(folder.resolve("token"), value);
    JsonObject policy = stub.grants().with("secrets", List.of("file:token"));
    return manifest(policy, stub.settings(Secret.file("token")), "note", HELLO);
  }
}
