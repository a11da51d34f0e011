package dev.writ.samples.support;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.writ.run.Run;
import dev.writ.spring.WritAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

class SupportTest {
  private final Fakes shop = new Fakes();

  private ConfigurableApplicationContext start(Object model, Class<?>... sources) {
    return new SpringApplicationBuilder(sources)
        .properties("writ.store=memory", "spring.main.banner-mode=off", "logging.level.root=warn")
        .initializers(
            context -> {
              context.getBeanFactory().registerSingleton("shop", shop);
              context.getBeanFactory().registerSingleton("model", model);
            })
        .run();
  }

  @Test
  void on_writ_a_large_refund_needs_an_approval_and_each_customer_has_a_limit() {
    try (var application = start(Fakes.MODEL, WritSupport.class, WritAutoConfiguration.class)) {
      WritSupport support = application.getBean(WritSupport.class);
      Run waiting = support.ask("t1", "ana", "450");
      assertThat(shop.refunds).isEmpty();

      assertThatRun(support.approve(waiting.approvals().get(0).id(), "lead"))
          .hasOutput("result", "paid");
      waiting.await().export(Path.of("target", "ticket.writ"));
      assertThatRun(support.ask("t2", "ana", "60")).wasDenied("refund");
      support.ask("t3", "bo", "60");
    }

    assertThat(shop.refunds).containsExactly("ana 450", "bo 60");
  }

  @Test
  void on_langchain4j_alone_any_refund_is_paid() {
    ChatModel model =
        new ChatModel() {
          @Override
          public ChatResponse doChat(ChatRequest request) {
            var call =
                ToolExecutionRequest.builder()
                    .id("c")
                    .name("refund")
                    .arguments(Fakes.refundOf("900"))
                    .build();
            return ChatResponse.builder()
                .aiMessage(shop.refunds.isEmpty() ? AiMessage.from(call) : AiMessage.from("paid"))
                .build();
          }
        };
    try (var application = start(model, PlainSupport.class)) {
      assertThat(application.getBean(PlainSupport.class).ask("ana", "900")).isEqualTo("paid");
    }

    assertThat(shop.refunds).containsExactly("ana 900");
  }

  @Test
  void the_readme_has_the_lengths_and_writ_takes_at_most_fifteen_lines_more() throws IOException {
    long plain = lines("main", "PlainSupport");
    long writ = lines("main", "WritSupport") + lines("test", "ReplayTest");

    assertThat(writ).isLessThanOrEqualTo(plain + 15);
    assertThat(Files.readString(Path.of("README.md")))
        .contains("| " + plain + " |", "| " + writ + " |");
  }

  private static long lines(String tree, String name) throws IOException {
    return Files.readAllLines(Path.of("src", tree, "java/dev/writ/samples/support", name + ".java"))
        .stream()
        .map(String::strip)
        .filter(line -> !line.matches("|(package|import) .*|/?\\*.*"))
        .count();
  }
}
