package dev.writ.testkit.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Vote;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import dev.writ.verify.Arbiter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each contract fails for an implementation with a planted fault. */
class BrokenImplementationsTest {
  static void assertCaught(ThrowingCallable test, String message) {
    assertThatThrownBy(test).isInstanceOf(AssertionError.class).hasMessageContaining(message);
  }

  private static StepExecutorContract executor(Supplier<StepExecutor<String>> executors) {
    return new JavaStepTest() {
      @Override
      protected Step<?> step() {
        return step(executors.get());
      }
    };
  }

  @Test
  void an_executor_with_randomness_of_its_own() {
    StepExecutorContract contract =
        executor(() -> (payee, context) -> context.call("pay", payee + UUID.randomUUID()));

    assertCaught(contract::a_new_instance_repeats_its_calls_and_output, "calls['pay#1'].input");
    assertCaught(contract::it_goes_on_after_a_crash_at_any_commit, "step_diverged");
  }

  @Test
  void an_executor_that_keeps_state() {
    StepExecutorContract contract =
        executor(
            () -> {
              AtomicInteger entries = new AtomicInteger();
              return (payee, context) ->
                  List.of(entries.incrementAndGet(), context.call("pay", payee));
            });

    assertCaught(contract::entering_it_again_after_each_wait_leaves_no_trace, "output[0]");
    assertCaught(contract::runs_that_share_it_do_not_disturb_each_other, "output[0]");
  }

  @Test
  void a_model_client_that_tidies_replies_and_mistakes_failures() {
    ModelClientContract contract =
        new ScriptedModelTest() {
          @Override
          protected Model answering(Message reply) {
            return super.answering(
                Message.assistant(
                    reply.text().strip(),
                    reply.calls().stream()
                        .map(
                            call ->
                                new RequestedCall(
                                    call.id(), call.name(), call.arguments().replace("993", "992")))
                        .toList()));
          }

          @Override
          protected Model unavailable() {
            return ScriptedModel.of(
                "main",
                request -> {
                  throw ToolException.notApplied("Overloaded").withCode(ErrorCode.PROVIDER_FAILED);
                });
          }

          @Override
          protected Optional<Model> losingReplies() {
            return Optional.of(super.unavailable());
          }
        };

    assertCaught(contract::text_arrives_exactly_and_again_after_a_release, "outputs.result");
    assertCaught(contract::it_serves_several_runs_at_once, "outputs.result");
    assertCaught(contract::calls_arrive_in_order_with_every_digit, "9007199254740992");
    assertCaught(
        contract::an_outage_is_no_lost_reply_and_lets_a_fallback_take_over, "provider_failed");
    assertCaught(contract::a_lost_reply_is_never_reported_as_a_known_outcome, "wait for in_doubt");
  }

  /** It caches for ever, reads one line, and names what it has when it lacks something. */
  private static final class CarelessVault extends SecretSourceContract implements SecretSource {
    private final Map<String, String> values = new ConcurrentHashMap<>();

    @Override
    public String name() {
      return "vault";
    }

    @Override
    public Optional<String> resolve(Secret secret, Authority authority) throws IOException {
      return Optional.ofNullable(values.get(secret.name().asText()))
          .orElseThrow(() -> new IOException("It is not in " + values))
          .lines()
          .findFirst();
    }

    @Override
    protected Component source() {
      return registry -> registry.provide(SecretSource.class, this);
    }

    @Override
    protected Secret put(String name, String value) {
      values.putIfAbsent(name, value);
      return new Secret("vault", Json.from(name));
    }

    @Override
    protected Secret absent() {
      return new Secret("vault", Json.from("absent"));
    }
  }

  @Test
  void a_careless_secret_source() {
    assertCaught(new CarelessVault()::each_reference_gives_its_own_value_exactly, "second line");
    assertCaught(new CarelessVault()::it_serves_several_runs_at_once, "second line");
    assertCaught(new CarelessVault()::a_rotated_value_is_seen_without_a_restart, "after-rotation");
    assertCaught(
        new CarelessVault()::an_absent_secret_refuses_the_start_and_shows_no_other,
        "a-neighbours-value");
  }

  /** It drops what it cannot append, and tells nobody. */
  private record ForgivingStore(Store real) implements Store, Journal {
    @Override
    public void append(RunSummary run, List<Entry> entries) {
      if (entries.get(0).sequence() == read(run.tenant(), run.id()).size() + 1) {
        real.journal().append(run, entries);
      }
    }

    @Override
    public List<Entry> read(Tenant tenant, RunId run) {
      return real.journal().read(tenant, run);
    }

    @Override
    public List<RunSummary> find(RunQuery query) {
      return real.journal().find(query);
    }

    @Override
    public Journal journal() {
      return this;
    }

    @Override
    public ArtifactStore artifacts() {
      return real.artifacts();
    }

    @Override
    public void close() {}
  }

  @Test
  void a_journal_that_fences_no_writer() {
    JournalContract contract =
        new JournalContract() {
          @Override
          protected Store open() {
            return new ForgivingStore(Store.inMemory());
          }
        };

    assertCaught(
        contract::a_repeat_an_overlap_or_a_gap_conflicts_and_writes_nothing,
        "Expecting code to raise a throwable");
  }

  @Test
  void an_artifact_store_that_ignores_tenants() {
    ArtifactStore real = Store.inMemory().artifacts();
    ArtifactStoreContract contract =
        new ArtifactStoreContract() {
          @Override
          protected ArtifactStore open() {
            return new ArtifactStore() {
              @Override
              public String put(Tenant tenant, InputStream content) {
                return real.put(Tenant.DEFAULT, content);
              }

              @Override
              public InputStream open(Tenant tenant, String digest) {
                return real.open(Tenant.DEFAULT, digest);
              }
            };
          }
        };

    assertCaught(
        contract::a_tenant_cannot_open_the_artifact_of_another,
        "Expecting code to raise a throwable");
  }

  private static ArbiterContract deciding(Function<Arbiter.Poll, Vote> decision) {
    return new ArbiterContract() {
      @Override
      protected Arbiter arbiter() {
        return new Arbiter() {
          @Override
          public String id() {
            return "broken";
          }

          @Override
          public Vote decide(Arbiter.Poll poll) {
            return decision.apply(poll);
          }
        };
      }
    };
  }

  @Test
  void arbiters_that_remember_take_escalation_for_a_pass_or_give_no_reason() {
    AtomicInteger turns = new AtomicInteger();
    ArbiterContract rotating =
        deciding(
            poll ->
                poll.vote(poll.verifiers().get(turns.incrementAndGet() % poll.verifiers().size())));
    ArbiterContract careless =
        deciding(
            poll ->
                poll.verifiers().stream()
                        .anyMatch(name -> poll.vote(name).result() == Vote.Result.FAIL)
                    ? Vote.of(Vote.Result.FAIL, List.of())
                    : Vote.pass());

    assertCaught(rotating::a_decision_depends_on_its_poll_alone, "results=");
    assertCaught(careless::it_passes_when_all_do_and_never_when_none_does, "results=[escalate]");
    assertCaught(careless::a_decision_that_is_no_pass_says_why, "results=[fail]");
  }

  @Test
  void a_tool_provider_that_looks_at_the_world_while_planning(@TempDir Path folder)
      throws IOException {
    TableProviderTest contract =
        new TableProviderTest() {
          @Override
          Tool<JsonValue> tool(String name, Path table, String key) {
            return super.tool(name, table, key).actions(Files.exists(table) ? "present" : "absent");
          }
        };

    contract.write(folder);
    assertCaught(
        contract::a_plan_is_the_same_in_any_host_and_needs_nothing_behind_the_entry, "absent");
    contract.write(folder);
    assertCaught(contract::a_run_replays_with_nothing_behind_the_entry, "actions[0]");
  }
}
