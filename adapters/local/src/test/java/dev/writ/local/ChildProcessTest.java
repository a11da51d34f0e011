package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.run.Run;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class ChildProcessTest extends LocalTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  private ChildProcess sh(String script) throws IOException {
    return new ChildProcess(
        new ProcessBuilder("sh", "-c", script).directory(workspace.toFile()).start(), 100_000);
  }

  private Run firstLineOf(Program program, Map<String, String> env) {
    Tool<JsonValue> tool =
        Tool.of(
                "first",
                EffectKind.ONCE,
                Json.object().with("type", "object"),
                (input, call) -> {
                  try (ChildProcess child =
                      program.start(call.authority(), call.pinned(), env, 1000)) {
                    return child.readLine(LONG).orElseThrow();
                  }
                })
            .resolver(
                new Resolver<>() {
                  @Override
                  public JsonValue pin(Authority authority) throws IOException {
                    return program.pin(authority);
                  }

                  @Override
                  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
                    program.check(authority, pinned);
                    return input;
                  }
                });
    return bench.reopen(builder -> builder.register(tool)).run("first", Map.of());
  }

  @Test
  void a_program_needs_its_grant_and_has_only_the_given_environment() {
    Program env = Program.of(List.of("env"));
    assertThatThrownBy(() -> firstLineOf(env, Map.of())).hasMessageContaining("is not granted");

    bench.policy("commands: [env]");
    assertThat(firstLineOf(env, Map.of("ONLY", "this")).outputs().get("result").asText())
        .isEqualTo("ONLY=this");
    Run refused = firstLineOf(env, Map.of("LD_BIND_NOW", "1"));
    assertThat(refused.failure().orElseThrow().code()).isEqualTo(ErrorCode.DENIED);
    assertThat(refused.doubts()).isEmpty();
  }

  @Test
  void lines_go_both_ways_and_a_timeout_loses_none() throws Exception {
    String line = "é".repeat(50_000);
    try (ChildProcess child = sh("cat")) {
      assertThatThrownBy(() -> child.readLine(Duration.ofMillis(10)))
          .isInstanceOf(TimeoutException.class);
      child.writeLine(line, LONG);
      child.writeLine("crlf\r", LONG);
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> child.readLine(LONG)).isInstanceOf(InterruptedException.class);
      assertThat(child.readLine(LONG)).contains(line);
      assertThat(child.readLine(LONG)).contains("crlf");

      child.stop(LONG);
      assertThat(child.exitCode()).hasValue(0);
      assertThat(child.readLine(LONG)).isEmpty();
      assertThatThrownBy(() -> child.writeLine("late", LONG)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void a_line_that_is_too_long_or_not_utf8_fails_after_the_good_ones() throws Exception {
    try (ChildProcess endless = sh("echo good; exec cat /dev/zero");
        ChildProcess latin = sh("printf '\\351\\n'")) {
      assertThat(endless.readLine(LONG)).contains("good");
      assertThatThrownBy(() -> endless.readLine(LONG)).hasMessageContaining("100000 bytes");
      assertThatThrownBy(() -> latin.readLine(LONG)).hasMessageContaining("not UTF-8");
    }
  }

  @Test
  void a_write_that_is_never_read_times_out_and_does_not_hold_up_a_stop() throws Exception {
    ChildProcess child = sh("exec sleep 600");
    assertThatThrownBy(() -> child.writeLine("x".repeat(1 << 21), Duration.ofMillis(50)))
        .isInstanceOf(TimeoutException.class);
    child.stop(Duration.ofMillis(200));
    assertThat(child.exitCode()).hasValue(143);
  }

  @Test
  void a_stop_kills_a_tree_that_ignores_it_even_from_an_interrupted_thread() throws Exception {
    Path held = bench.fifo("held");
    ChildProcess child = sh("trap '' TERM; exec > held; sleep 600 & echo up; wait");
    try (BufferedReader holders = Files.newBufferedReader(held)) {
      assertThat(holders.readLine()).isEqualTo("up");
      Thread.currentThread().interrupt();
      child.stop(LONG);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(holders.readLine()).isNull();
    }
    assertThat(child.exitCode()).hasValue(137);
  }

  @Test
  void standard_error_is_drained_and_its_tail_shows_no_part_of_a_secret() throws Exception {
    String secret = "<" + "s".repeat(9000) + ">";
    bench.file("noise", secret.repeat(100));
    ChildProcess child = sh("cat noise >&2; echo last words >&2; echo done");
    assertThat(child.readLine(LONG)).contains("done");
    child.close();
    assertThat(child.errorTail(text -> text)).endsWith(">last words").hasSize(2001);
    assertThat(child.errorTail(text -> text.replace(secret, "#"))).matches("#+last words");
  }
}
