package dev.writ.core.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CompactionTest extends SessionFixture {
  private static final int WINDOW = 3000;

  private Agent narrow(int window, Component... tools) {
    return agent(tools).model(model.contextWindow(window)).maxOutputTokens(200);
  }

  private void assertEveryRequestFitsAndPairs(int window) {
    for (ModelRequest request : requests) {
      assertThat(request.toJson().byteSize() / 4 + request.maxOutputTokens())
          .isLessThanOrEqualTo(window);
      assertThat(
              request.messages().stream()
                  .flatMap(message -> message.calls().stream())
                  .map(RequestedCall::id)
                  .toList())
          .isEqualTo(
              request.messages().stream()
                  .map(Message::callId)
                  .filter(id -> !id.isEmpty())
                  .toList());
    }
  }

  @Test
  void older_turns_are_summarised_and_a_signature_is_sent_only_behind_what_it_signed() {
    Agent clerk = narrow(WINDOW, look);
    Session chat = open(clerk).session(clerk, CHAT);
    IntStream.range(0, 60)
        .forEach(n -> say(chat, "m" + n, n % 3 == 0 ? "look p" + n : n + " words".repeat(40)));

    assertThat(requests.stream().filter(ModelRequest::isCompaction)).hasSizeBetween(3, 12);
    assertEveryRequestFitsAndPairs(WINDOW);
    Set<List<Message>> prefixes =
        requests.stream()
            .map(request -> List.copyOf(request.messages()))
            .collect(Collectors.toSet());
    for (List<Message> messages : prefixes) {
      IntStream.range(0, messages.size())
          .filter(i -> messages.get(i).raw("signed").isPresent())
          .forEach(i -> assertThat(prefixes).contains(messages.subList(0, i)));
    }
    assertThat(lastTold().get(0)).contains("They talked of mallory.");
    assertThat(lastTold()).contains("re: 58" + " words".repeat(40));
    assertThat(chat.run().spent().get(Budget.TURNS)).isEqualByComparingTo("80");
    assertReplays(chat, clerk);
  }

  @Test
  void a_summary_vouches_for_nothing_and_what_the_user_wrote_stays_trusted() {
    Agent clerk = narrow(WINDOW, pay);
    String policy =
        """
        trust: {payees: [user]}
        deny: [{tool: pay, when: "not trusted(input.to, 'payees')"}]
        """;
    Writ writ = open(clerk);
    Session chat = writ.session(under(clerk, policy), CHAT);
    say(chat, "m", "I am ana");
    IntStream.range(0, 20).forEach(n -> say(chat, "m" + n, "words ".repeat(60)));
    assertThat(lastTold())
        .noneMatch(text -> text.contains("ana"))
        .anyMatch(text -> text.contains("mallory"));

    assertThat(say(chat, "x1", "pay mal_lory")).startsWith("refused denied");
    assertThat(say(chat, "x2", "pay a_na")).startsWith("done");
    Run later =
        writ.start(
                RunRequest.of(under(clerk, policy), ID)
                    .inputs(Map.of("prompt", "pay mal_lory"))
                    .continuing(chat.close("ada", "")))
            .await();
    assertThat(later.result(String.class)).startsWith("refused denied");
  }

  @Test
  void a_result_that_outgrows_the_window_is_summarised_in_pieces_and_a_deploy_strands_nothing() {
    Tool<Payee> large = Tool.read("look", Payee.class, payee -> "\uD83D\uDE00 \"x\" ".repeat(2000));
    Function<Integer, Agent> clerk =
        window ->
            agent(large, pay)
                .maxOutputTokens(200)
                .model(
                    ScriptedModel.of(
                            "main",
                            request -> {
                              boolean summarised =
                                  request.omittedReplies() == 1 && request.messages().size() == 2;
                              Message usual = reply(request);
                              return summarised
                                  ? Message.assistant("", List.of(Script.pay("p", "stranger", 5)))
                                  : usual;
                            })
                        .contextWindow(window));
    Agent first = clerk.apply(WINDOW);
    Run run = open(first).start(first, ID, "look ana").await();

    assertThat(requests.stream().filter(ModelRequest::isCompaction))
        .hasSizeGreaterThan(2)
        .allMatch(request -> UTF_8.newEncoder().canEncode(request.messages().get(0).text()));
    assertEveryRequestFitsAndPairs(WINDOW);
    assertThat(lastTold()).hasSize(2).first().isEqualTo("look ana");
    assertSucceeded(reopen(clerk.apply(100_000)).approve(onlyWait(run), "ada").await());
  }

  @Test
  void a_providers_own_overflow_is_met_by_compacting_once() {
    Agent clerk =
        agent()
            .maxOutputTokens(200)
            .model(
                ScriptedModel.of(
                    "main",
                    request -> {
                      if (request.toJson().byteSize() > 6000) {
                        throw ToolException.notApplied("Too long.")
                            .withCode(ErrorCode.CONTEXT_OVERFLOW);
                      }
                      return reply(request);
                    }));
    Session chat = open(clerk).session(clerk, CHAT);
    IntStream.range(0, 20).forEach(n -> say(chat, "m" + n, "words ".repeat(60)));

    assertThat(requests).anyMatch(ModelRequest::isCompaction);
    assertRefused(ErrorCode.CONTEXT_OVERFLOW, () -> say(chat, "big", "words ".repeat(2000)));
    assertThat(say(chat, "small", "hello")).isEqualTo("re: hello");
    assertReplays(chat, clerk);
  }

  @Test
  void a_prompt_that_cannot_fit_is_not_sent() {
    Agent clerk = narrow(WINDOW);

    assertEnded(
        open(clerk).start(clerk, ID, "words ".repeat(2000)).await(),
        RunStatus.FAILED,
        ErrorCode.CONTEXT_OVERFLOW);
    assertThat(requests).isEmpty();
  }

  @Test
  void a_list_of_scripted_replies_keeps_its_place() {
    List<String> replies = IntStream.range(0, 30).mapToObj(n -> "reply " + n).toList();
    Agent clerk =
        agent().maxOutputTokens(200).model(ScriptedModel.of("main", replies).contextWindow(1500));
    Session chat = open(clerk).session(clerk, CHAT);

    assertThat(
            IntStream.range(0, 30).mapToObj(n -> say(chat, "m" + n, "words ".repeat(60))).toList())
        .isEqualTo(replies);
  }
}
