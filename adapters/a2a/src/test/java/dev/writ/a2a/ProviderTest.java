package dev.writ.a2a;

import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.testkit.contract.ToolProviderContract;
import dev.writ.tool.Component;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

class ProviderTest extends ToolProviderContract {
  private final Stub stub = new Stub();

  @Override
  protected Component component() {
    return A2a.provider();
  }

  @Override
  protected String section() {
    return "a2a";
  }

  @Override
  protected Object settings() {
    return Map.of("url", stub.url);
  }

  @Override
  protected String uses(String entry) {
    return "a2a:" + entry;
  }

  @Override
  protected Object input() {
    return Map.of("prompt", "Book a seat");
  }

  @Override
  protected Flow.Builder flow() {
    return super.flow().policy(Policy.parse("{hosts: [127.0.0.1], privateNetwork: true}"));
  }

  @AfterEach
  @Override
  protected void disconnect() {
    stub.close();
  }
}
