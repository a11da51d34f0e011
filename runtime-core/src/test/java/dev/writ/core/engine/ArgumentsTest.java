package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The value that rules, the approver and the journal saw is the value that the tool gets. */
class ArgumentsTest extends EngineFixture {
  private static final Flow SEND =
      flow("steps: [{id: a, uses: send, with: {to: ' ana ', euros: 95}}]");
  private static final AtomicInteger FEE = new AtomicInteger();

  private final List<Object> sent = new CopyOnWriteArrayList<>();

  record WithFee(String to, int euros) {
    WithFee {
      euros += FEE.get();
    }
  }

  record Tidied(String to, int euros, Optional<String> reference) {
    Tidied {
      to = to.strip();
      reference = reference.or(() -> Optional.of(UUID.randomUUID().toString()));
    }
  }

  record AsText(String to, @JsonFormat(shape = JsonFormat.Shape.STRING) BigDecimal euros) {}

  @Test
  void a_constructor_that_changes_a_value_each_time_is_refused_before_anybody_is_asked() {
    FEE.set(5);
    Tool<WithFee> send =
        Tool.once("send", WithFee.class, (WithFee value) -> sent.add(value)).askWhen(value -> true);

    Run run = run(open(send), SEND);

    assertEnded(run, RunStatus.FAILED, ErrorCode.INVALID_INPUT).contains("input.euros", "WithFee");
    assertThat(types(run)).doesNotContain("approval.requested", "effect.intent");
    assertReplays(run, send);
  }

  @Test
  void a_deploy_that_changes_an_approved_value_sends_nothing_and_doubts_nothing() {
    FEE.set(0);
    Tool<WithFee> send =
        Tool.once("send", WithFee.class, (WithFee value) -> sent.add(value)).askWhen(value -> true);
    String approval = onlyWait(run(open(send), SEND));
    FEE.set(5);

    assertEnded(
        reopen(send).approve(approval, "lead").await(), RunStatus.FAILED, ErrorCode.INVALID_INPUT);
    assertThat(sent).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_default_is_filled_in_once_and_holds_through_an_approval_a_restart_and_a_replay(
      boolean resolves) {
    Tool<Tidied> plain =
        Tool.once("send", Tidied.class, (Tidied value) -> sent.add(value)).askWhen(value -> true);
    Tool<Tidied> send =
        resolves
            ? plain.resolver(
                (value, authority, pinned) ->
                    new Tidied("bank/" + value.to(), value.euros(), value.reference()))
            : plain;
    Wait approval = run(open(send), SEND).approvals().get(0);

    Run run = reopen(send).approve(approval.id(), "lead").await();

    assertSucceeded(run);
    assertThat(sent)
        .extracting(Json::from)
        .containsExactly(approval.effect().orElseThrow().input());
    assertThat(((Tidied) sent.get(0)).to()).isEqualTo(resolves ? "bank/ana" : "ana");
    assertReplays(run, send);
  }

  @Test
  void a_member_that_is_written_in_another_form_than_it_is_read_reaches_the_tool() {
    assertSucceeded(
        run(
            open(Tool.once("send", AsText.class, (AsText value) -> sent.add(value.euros()))),
            SEND));
    assertThat(sent).containsExactly(new BigDecimal("95"));
  }
}
