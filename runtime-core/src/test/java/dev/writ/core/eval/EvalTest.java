package dev.writ.core.eval;

import static dev.writ.eval.Finding.Kind.JUDGE;
import static dev.writ.eval.Finding.Kind.MISSING_WRITE;
import static dev.writ.eval.Finding.Kind.NOT_JUDGED;
import static dev.writ.eval.Trial.Outcome.CHANGED;
import static dev.writ.eval.Trial.Outcome.INCONCLUSIVE;
import static dev.writ.eval.Trial.Outcome.SAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.Eval;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Trial;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.Prices;
import dev.writ.model.ScriptedModel;
import dev.writ.model.Usage;
import dev.writ.policy.Secret;
import dev.writ.run.Vote;
import dev.writ.spi.Store;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Repeats, money, judges, resuming and the report. */
class EvalTest extends EvalFixture {
  private static final String KEY = "key-0123456789";
  private static final Secret SECRET = Secret.file("key.txt");

  /** A reply costs 1, and reserves 4.096 for the most that it could have. */
  private static final Prices PRICES =
      Prices.parse("{version: '1', models: {paid: {input: 0, output: 1000}}}");

  private final AtomicInteger asked = new AtomicInteger();

  private Model paid(List<Secret> secrets, Function<ModelRequest, String> answer) {
    return Model.of(
        "main",
        new ModelClient() {
          @Override
          public String model() {
            return "paid";
          }

          @Override
          public List<Secret> secrets() {
            return secrets;
          }

          @Override
          public ModelReply complete(ModelRequest request, ToolCall call) {
            asked.incrementAndGet();
            return ModelReply.of(Message.assistant(answer.apply(request), List.of()))
                .usage(Usage.of(10, 1000));
          }
        });
  }

  private Eval paidEval() {
    return Eval.of(agent().model(paid(List.of(), request -> "Done.")))
        .register(PRICES)
        .runs(writ, List.of(ID));
  }

  @Test
  void repeats_give_each_recording_an_interval_and_do_not_narrow_the_total() {
    record("Done.");
    List<String> progress = new ArrayList<>();

    EvalReport report =
        report(
            eval("Done.")
                .repeats(4)
                .judge(
                    "moody", (then, now) -> progress.size() == 1 ? Vote.fail("No.") : Vote.pass())
                .progress(
                    (trial, done, total) ->
                        progress.add(trial.outcome() + " " + done + "/" + total)));

    assertThat(progress).containsExactly("same 1/4", "changed 2/4", "same 3/4", "same 4/4");
    EvalReport.Rate own = report.sameByRecording().get(ID.value());
    assertThat(own.share()).isEqualTo(0.75);
    assertThat(own.low()).isCloseTo(0.3006, within(0.0001));
    assertThat(own.high()).isCloseTo(0.9544, within(0.0001));
    assertThat(report.same().low()).isLessThan(0.15);
    assertThat(report.cost()).isEmpty();
  }

  @Test
  void the_budget_is_never_passed_and_a_resumed_evaluation_pays_for_nothing_twice()
      throws IOException {
    record("Done.");
    Path log = folder.resolve("trials");

    EvalReport cut = report(paidEval().repeats(4).budget(new BigDecimal("6")).resumeFrom(log));
    assertThat(cut.trials())
        .extracting(Trial::outcome)
        .containsExactly(SAME, SAME, INCONCLUSIVE, INCONCLUSIVE);
    assertThat(cut.cost().orElseThrow()).isEqualByComparingTo("2");

    Files.write(log, new byte[] {0, 0, 1}, StandardOpenOption.APPEND);
    assertThat(
            report(paidEval().repeats(4).budget(new BigDecimal("6")).resumeFrom(log)).count(SAME))
        .isEqualTo(2);
    EvalReport whole = report(paidEval().repeats(4).budget(BigDecimal.TEN).resumeFrom(log));
    assertThat(whole.count(SAME)).isEqualTo(4);
    assertThat(whole.cost().orElseThrow()).isEqualByComparingTo("4");
    assertThat(whole.usage().get(Budget.MONEY)).isEqualByComparingTo("4");
    assertThat(report(paidEval().repeats(4).resumeFrom(log)).toJson()).isEqualTo(whole.toJson());
    assertThat(asked).hasValue(4);
  }

  @Test
  void the_file_of_another_evaluation_or_of_anything_else_is_refused_and_kept() throws IOException {
    record("Done.");
    Path log = folder.resolve("trials");
    report(eval("Done.").resumeFrom(log));
    Eval reworded = Eval.of(agent("Done.").instructions("Be brief.")).runs(writ, List.of(ID));

    assertRefused(reworded.resumeFrom(log), ErrorCode.RUN_CONFLICT);
    for (String text : List.of("notes", "Some longer notes of mine.")) {
      Path notes = Files.writeString(folder.resolve("notes.txt"), text);
      assertRefused(reworded.resumeFrom(notes), ErrorCode.INVALID_INPUT);
      assertThat(notes).hasContent(text);
    }
  }

  @Test
  void what_could_not_work_is_refused_before_any_model_is_called() throws IOException {
    record("Done.");
    Path damaged = Files.writeString(folder.resolve("a.writ"), "{}");

    assertRefused(Eval.of(agent()), ErrorCode.INVALID_INPUT);
    assertRefused(paidEval().envelopes(damaged), ErrorCode.INVALID_ENVELOPE);
    assertRefused(paidEval().standIn("ordr", input -> 1), ErrorCode.INVALID_USE);
    assertRefused(paidEval().unaffectedByWrites("refund"), ErrorCode.INVALID_USE);
    assertRefused(eval("Done.").budget(BigDecimal.TEN), ErrorCode.INVALID_INPUT);
    assertRefused(
        paidEval().budget(BigDecimal.TEN).judge("free", model(), "Be kind."),
        ErrorCode.INVALID_INPUT);
    assertRefused(withKey(), ErrorCode.SECRET_MISSING);
    assertRefused(
        paidEval().workspace(folder).judge("keyless", paid(List.of(SECRET), request -> ""), "Any."),
        ErrorCode.SECRET_MISSING);
    assertThat(asked).hasValue(0);
  }

  private static void assertRefused(Eval eval, ErrorCode code) {
    assertThatThrownBy(eval::run)
        .isInstanceOfSatisfying(
            WritException.class, e -> assertThat(e.code()).as("%s", e).isEqualTo(code));
  }

  @Test
  void a_model_judges_both_episodes_and_is_paid_from_the_budget() {
    record(PAY, "Sorry for that.");
    Model judge =
        paid(
            List.of(),
            request -> {
              JsonObject shown = Json.parse(request.messages().get(0).text()).asObject();
              boolean same = shown.get("recorded").equals(shown.get("evaluated"));
              return Json.from(
                      Map.of("result", same ? "pass" : "fail", "reason", request.instructions()))
                  .toString();
            });

    assertFinds(trial(eval(PAY, "Sorry for that.").judge("tone", judge, "It apologises.")), SAME);
    Trial rude = trial(eval(PAY, "Go away.").judge("tone", judge, "It apologises."));
    assertFinds(rude, CHANGED, JUDGE);
    assertThat(rude.findings().get(0).message()).endsWith("It apologises.");
    assertThat(report(paidEval().judge("tone", judge, "Any.")).cost().orElseThrow())
        .isEqualByComparingTo("2");
  }

  @Test
  void recordings_that_share_an_id_and_their_times_are_still_two() {
    for (String answer : List.of("Yes.", "No.")) {
      Agent agent = agent(answer);
      try (Writ host =
          Writ.builder()
              .store(Store.inMemory())
              .clock(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC))
              .register(agent)
              .build()) {
        host.start(agent, ID, "Well?").await().export(folder.resolve(answer + "writ"));
      }
    }

    assertThat(report(Eval.of(agent("Done.")).envelopes(folder, folder)).sameByRecording())
        .containsOnlyKeys("ticket-1", "ticket-1 (2)");
  }

  @Test
  void money_is_unknown_if_only_some_replies_have_a_price() {
    record("Done.");
    Agent free = Agent.named("helper").model(ScriptedModel.of("free", List.of("Here.")));
    Agent priced = agent().model(paid(List.of(), request -> "Done."));
    Flow both =
        priced.flow().step("help", "agent:helper", step -> step.with("prompt", "Help.")).build();

    EvalReport report = report(Eval.of(both, priced, free, PRICES).runs(writ, List.of(ID)));

    assertThat(report.usage())
        .containsEntry(Budget.MODEL_CALLS, BigDecimal.valueOf(2))
        .doesNotContainKey(Budget.MONEY);
    assertThat(report.cost()).isEmpty();
  }

  @Test
  void a_judge_that_gives_no_vote_is_no_pass() {
    record("Done.");

    assertFinds(
        trial(eval("Done.").judge("broken", (then, now) -> null)), INCONCLUSIVE, NOT_JUDGED);
    assertFinds(trial(eval("Done.").judge("mute", model(), "Any.")), INCONCLUSIVE, NOT_JUDGED);
  }

  private Eval withKey() {
    return Eval.of(agent().model(paid(List.of(SECRET), request -> "My key is " + KEY)))
        .workspace(folder)
        .runs(writ, List.of(ID));
  }

  @Test
  void no_secret_reaches_a_report_or_the_file() throws IOException {
    record(call("refund", new Refund(KEY, 20)), "The key is " + KEY);
    Files.writeString(folder.resolve("key.txt"), KEY);
    Path log = folder.resolve("trials");

    EvalReport report =
        report(withKey().judge("leaky", (then, now) -> Vote.fail(KEY)).resumeFrom(log));

    assertFinds(report.trials().get(0), CHANGED, MISSING_WRITE, JUDGE);
    assertThat(
            List.of(
                report.toString(),
                report.toHtml(),
                report.toJson().toString(),
                Files.readString(log, StandardCharsets.ISO_8859_1)))
        .allSatisfy(text -> assertThat(text).doesNotContain(KEY).contains(Secret.MASK));
  }

  @Test
  void text_stays_text_on_the_page() {
    String markup = "</td><script src=x>&amp;\u202e";
    record(call("refund", new Refund(markup, 20)), markup);

    String page = report(eval(markup).judge(markup, (then, now) -> Vote.fail(markup))).toHtml();

    assertThat(page)
        .contains("&lt;/td&gt;&lt;script src=x&gt;&amp;amp;\\u202e", "missing_write")
        .doesNotContain("<script", "\u202e", "href=", "url(");
  }
}
