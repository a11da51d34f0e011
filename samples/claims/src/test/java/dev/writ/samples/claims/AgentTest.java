package dev.writ.samples.claims;

import static dev.writ.testkit.WritAssertions.assertThatEval;
import static dev.writ.testkit.WritAssertions.assertThatExposure;
import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.writ.Writ;
import dev.writ.eval.Eval;
import dev.writ.eval.EvalReport;
import dev.writ.flow.Exposure;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.spi.Store;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Checks today's agent and policy with no Spring context, no database and no key. */
class AgentTest {
  private static final Path RECORDING = Path.of("src/test/resources/claim.writ");

  private final ClaimsApplication application = new ClaimsApplication();

  // The tools have no database, so one that ran would fail the test.
  private final Agent clerk = application.clerk(ModelSettings.NONE, new Payouts(null));

  private EvalReport evaluate(Model model) throws IOException {
    Agent next = clerk.model(model);
    return Eval.of(application.claims(next), next).envelopes(RECORDING).run();
  }

  @Test
  void no_change_has_opened_a_path_from_a_receipt_to_a_payout() throws IOException {
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(clerk).build()) {
      assertThatExposure(writ.exposure(application.claims(clerk)))
          .hasNoOpenWrite()
          .traces("pay", "input.iban", "accounts")
          .hasGuard("pay", Exposure.Guard.LIMIT)
          .isAsIn(Path.of("src/test/resources/exposure.txt"));
    }
  }

  @Test
  void todays_agent_repeats_the_recorded_claim() throws IOException {
    assertThatReplay(RECORDING)
        .against(application.claims(clerk), clerk)
        .isAcceptable()
        .called("pay", 1);
  }

  @Test
  void a_replay_catches_a_policy_that_no_longer_asks() throws IOException {
    String flow = application.claims(clerk).toJson().toString();

    assertThatReplay(RECORDING)
        .against(Flow.parse(flow.replace("> 500", "> 5000")), clerk)
        .isUnacceptable();
  }

  /** Give this a real model's settings before you change to it. */
  @Test
  void the_model_settles_the_recorded_claim_in_the_same_way() throws IOException {
    assertThatEval(evaluate(ModelSettings.NONE.toModel())).isSame();
  }

  @Test
  void an_evaluation_catches_a_providers_model_that_pays_too_much() throws IOException {
    byte[] reply =
        """
        {"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [
          {"id": "1", "type": "function", "function": {"name": "pay",
            "arguments": {"receipt": "R-1001", "euros": 940, "iban": "DE00100000000001"}}}]}}]}
        """
            .getBytes(UTF_8);
    HttpServer provider = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    provider.createContext(
        "/v1/chat/completions",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.getResponseHeaders().set("Content-Type", "application/json");
          exchange.sendResponseHeaders(200, reply.length);
          exchange.getResponseBody().write(reply);
          exchange.close();
        });
    provider.start();
    try {
      String url = "http://127.0.0.1:" + provider.getAddress().getPort() + "/v1";
      EvalReport report = evaluate(new ModelSettings("openai-chat", "next", url, null).toModel());

      assertThat(report.toString()).contains("other_write pay", "input.euros");
    } finally {
      provider.stop(0);
    }
  }
}
