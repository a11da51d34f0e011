package dev.writ.mcp;

import dev.writ.flow.Flow;
import dev.writ.http.Http;
import dev.writ.policy.Policy;
import dev.writ.testkit.contract.ToolProviderContract;
import dev.writ.tool.Component;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

class ProviderTest extends ToolProviderContract {
  private HttpStub stub;

  @BeforeEach
  void start() throws IOException {
    stub = new HttpStub();
  }

  @AfterEach
  void stop() {
    stub.close();
  }

  @Override
  protected Component component() {
    return Mcp.create(Http.builder().environment(Map.of()).build(), 32);
  }

  @Override
  protected String section() {
    return "mcp";
  }

  @Override
  protected Object settings() {
    return stub.settings();
  }

  @Override
  protected String uses(String entry) {
    return "mcp:" + entry + "/note";
  }

  @Override
  protected Object input() {
    return StubFixture.HELLO;
  }

  @Override
  protected void disconnect() {
    stub.close();
  }

  @Override
  protected Flow.Builder flow() {
    return super.flow().policy(Policy.parse(stub.grants().toString()));
  }
}
