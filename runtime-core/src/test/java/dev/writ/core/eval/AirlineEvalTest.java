package dev.writ.core.eval;

import static dev.writ.eval.Finding.Kind.EXTRA_WRITE;
import static dev.writ.eval.Finding.Kind.MISSING_WRITE;
import static dev.writ.eval.Finding.Kind.NEW_ASK;
import static dev.writ.eval.Finding.Kind.NEW_DENIAL;
import static dev.writ.eval.Finding.Kind.OTHER_WRITE;
import static dev.writ.eval.Finding.Kind.UNANSWERED;
import static dev.writ.eval.Trial.Outcome.CHANGED;
import static dev.writ.eval.Trial.Outcome.INCONCLUSIVE;
import static dev.writ.eval.Trial.Outcome.SAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.core.json.JsonValues;
import dev.writ.core.observe.Transcript;
import dev.writ.eval.Eval;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Finding;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Evaluates scripted models on an airline's recorded conversations, which are public data. */
@EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class AirlineEvalTest {
  private static final String WRITES = "(book|cancel|update|send|transfer)_.*";
  private static final String POLICY =
      """
      deny: [{tool: send_certificate, when: input.amount > 5000}]
      ask: [{tool: send_certificate, when: input.amount == 999}]
      """;

  private final Path file =
      Path.of(System.getProperty("writ.corpus"), "airline", "transcripts.jsonl");
  private final List<Transcript> conversations = Transcript.read(file, Limits.defaults());
  private final List<List<Message>> scripts =
      conversations.stream().map(AirlineEvalTest::replies).toList();
  private final List<String> told = new CopyOnWriteArrayList<>();

  @Test
  void a_model_that_repeats_the_recordings_is_the_same_and_gets_each_recorded_result() {
    EvalReport report = evaluate();

    assertThat(report.count(SAME)).as("%s", report).isEqualTo(100);
    assertThat(report.toJson().get("sameWrites").asLong()).isEqualTo(143);
    assertThat(told)
        .hasSize(572)
        .isEqualTo(
            conversations.stream()
                .flatMap(one -> withRole(one, "tool"))
                .map(result -> result.get("content").asText())
                .map(text -> text.matches("(?s)[\\[{].*") ? Json.parse(text).toString() : text)
                .toList());
  }

  @Test
  void every_planted_change_is_found_and_nothing_else() {
    List<List<Finding.Kind>> planted =
        IntStream.range(0, 100).mapToObj(i -> plant(i % 8, scripts.get(i))).toList();

    EvalReport report = evaluate();

    assertThat(
            report.trials().stream()
                .map(trial -> trial.findings().stream().map(Finding::kind).toList()))
        .containsExactlyElementsOf(planted);
    assertThat(Stream.of(OTHER_WRITE, MISSING_WRITE, NEW_DENIAL, NEW_ASK).map(report::count))
        .containsExactly(18L, 21L, 12L, 12L);
    assertThat(Stream.of(SAME, CHANGED, INCONCLUSIVE).map(report::count))
        .containsExactly(25L, 63L, 12L);
  }

  /** Changes a script in one of several ways, and returns what must then be found. */
  private static List<Finding.Kind> plant(int way, List<Message> script) {
    int write =
        IntStream.range(0, script.size()).filter(i -> isWrite(script.get(i))).max().orElse(-1);
    if (way <= 1 && write >= 0) {
      RequestedCall call = script.get(write).calls().get(0);
      script.set(
          write,
          calling(call.name(), Json.parse(call.arguments()).asObject().with("note", "planted")));
      return List.of(OTHER_WRITE, UNANSWERED);
    } else if (way <= 3
        && write >= 0
        && script.stream().skip(write + 1).allMatch(reply -> reply.calls().isEmpty())) {
      script.remove(write);
      return List.of(MISSING_WRITE);
    } else if (way == 4) {
      script.add(0, calling("send_certificate", Map.of("amount", 9000)));
      return List.of(NEW_DENIAL);
    } else if (way == 5) {
      script.add(0, calling("send_certificate", Map.of("amount", 999)));
      return List.of(NEW_ASK, EXTRA_WRITE, UNANSWERED);
    } else if (way == 6) {
      script.add(0, calling("get_user_details", Map.of("user_id", "planted")));
      return List.of(UNANSWERED);
    }
    script.replaceAll(reply -> Message.assistant("In other words. " + reply.text(), reply.calls()));
    return List.of();
  }

  private static boolean isWrite(Message reply) {
    return reply.calls().stream().anyMatch(call -> call.name().matches(WRITES));
  }

  private static Message calling(String tool, Object arguments) {
    return Message.assistant(
        "", List.of(new RequestedCall("", tool, Json.from(arguments).toString())));
  }

  private EvalReport evaluate() {
    AtomicInteger current = new AtomicInteger();
    AtomicInteger dispatched = new AtomicInteger();
    Model model =
        ScriptedModel.of(
            "main",
            request -> {
              List<Message> messages = request.messages();
              Message last = messages.get(messages.size() - 1);
              if (last.role() == Message.Role.TOOL) {
                told.add(last.text());
              }
              long replied =
                  messages.stream().filter(one -> one.role() == Message.Role.ASSISTANT).count();
              return scripts.get(current.get()).get((int) replied);
            });
    Component[] tools =
        conversations.stream()
            .flatMap(one -> withRole(one, "tool"))
            .map(result -> result.get("name").asText())
            .distinct()
            .map(
                name ->
                    Tool.of(
                        name,
                        name.matches(WRITES) ? EffectKind.ONCE : EffectKind.READ,
                        Json.object().with("type", "object"),
                        (input, call) -> dispatched.incrementAndGet()))
            .toArray(Component[]::new);
    Agent agent = Agent.named("airline").model(model).tools(tools).maxTurns(64);
    EvalReport report =
        Eval.of(agent.flow().policy(Policy.parse(POLICY)).build(), agent)
            .transcripts(file)
            .progress((trial, done, total) -> current.set(done))
            .run();
    assertThat(dispatched).hasValue(0);
    return report;
  }

  /** With one more at the end, for a conversation that stops at a tool's result. */
  private static List<Message> replies(Transcript conversation) {
    List<Message> replies = new ArrayList<>();
    for (JsonObject reply : withRole(conversation, "assistant").toList()) {
      List<RequestedCall> calls =
          JsonValues.items(reply, "tool_calls").stream()
              .map(call -> call.asObject().get("function").asObject())
              .map(
                  call ->
                      new RequestedCall(
                          "", call.get("name").asText(), call.get("arguments").asText()))
              .toList();
      replies.add(
          Message.assistant(
              reply.get("content") instanceof JsonString text ? text.value() : "", calls));
    }
    replies.add(Message.assistant("Goodbye.", List.of()));
    return replies;
  }

  private static Stream<JsonObject> withRole(Transcript conversation, String role) {
    return conversation.messages().stream()
        .filter(message -> message.get("role").asText().equals(role));
  }
}
