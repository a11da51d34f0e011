package dev.writ.testkit.contract;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static dev.writ.testkit.contract.Checks.race;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.run.RunId;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Holds a {@link SecretSource} to its promises. Extend it and supply the source. */
public abstract class SecretSourceContract {
  private static final String VALUE = "s3cr3t +/= \"ü\" $HOME\nsecond line";

  private final List<String> seen = new CopyOnWriteArrayList<>();

  /** For subclasses. */
  protected SecretSourceContract() {}

  /** What registers the source. */
  protected abstract Component source();

  /**
   * Gives a secret this value where the source looks for it, and returns its reference. A name
   * always gives the same reference.
   */
  protected abstract Secret put(String name, String value) throws Exception;

  /** A reference for which the source has nothing. */
  protected abstract Secret absent();

  /** The grants that reading the secret needs. By default, the secret itself. */
  protected Policy grants(Secret secret) {
    return Policy.builder().grant(Grant.SECRETS, secret.toString()).build();
  }

  private Writ open(Secret secret) {
    return Checks.open(
        source(),
        Tool.of(
                "use",
                EffectKind.READ,
                JsonValue.class,
                (input, call) -> seen.add(call.secret(secret)))
            .secrets(secret));
  }

  private RunRequest request(Secret secret) {
    Flow flow =
        Flow.builder("contract").policy(grants(secret)).step("use", "use", step -> {}).build();
    return RunRequest.of(flow, RunId.random()).workspace(Path.of(""));
  }

  @Test
  void each_reference_gives_its_own_value_exactly() throws Exception {
    for (Secret secret : List.of(put("first", VALUE), put("second", "another-value"))) {
      try (Writ writ = open(secret)) {
        assertThatRun(writ.start(request(secret)).await()).succeeded();
      }
    }

    assertThat(seen).containsExactly(VALUE, "another-value");
  }

  @Test
  void a_rotated_value_is_seen_without_a_restart() throws Exception {
    Secret secret = put("token", "before-rotation");
    try (Writ writ = open(secret)) {
      writ.start(request(secret)).await();
      put("token", "after-rotation");
      writ.start(request(secret)).await();
    }

    assertThat(seen).containsExactly("before-rotation", "after-rotation");
  }

  @Test
  void an_absent_secret_refuses_the_start_and_shows_no_other() throws Exception {
    put("token", "a-neighbours-value");
    try (Writ writ = open(absent())) {
      assertThatThrownBy(() -> writ.start(request(absent())))
          .isInstanceOfSatisfying(
              WritException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.SECRET_MISSING))
          .hasMessageNotContaining("a-neighbours-value");
    }
  }

  @Test
  void it_serves_several_runs_at_once() throws Exception {
    Secret secret = put("token", VALUE);
    try (Writ writ = open(secret)) {
      race(8, n -> writ.start(request(secret)).await());
    }

    assertThat(seen).hasSize(8).containsOnly(VALUE);
  }
}
