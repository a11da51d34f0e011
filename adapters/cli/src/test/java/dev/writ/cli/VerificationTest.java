package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VerificationTest extends CliTest {
  private static final String FLOW =
      """
      writ: 1
      name: checked
      inputs: {n: {type: integer}}
      verification: {rules: {small: {that: output < 10}}}
      steps: [{id: a, uses: value, with: "${{ inputs.n }}", verify: [small]}]
      outputs: {n: "${{ steps.a.output }}"}
      """;

  private Path exported(String id, int n, Object... options) throws IOException {
    json("run", flow(FLOW), "--id", id, "--input", "n=" + n).exits(0);
    Path file = folder.resolve(id + ".writ");
    json(Stream.concat(Stream.of("export", id, file), Stream.of(options)).toArray()).exits(0);
    return file;
  }

  @Test
  void a_failed_rule_fails_a_live_run_and_is_only_recorded_in_an_unsafe_one() throws IOException {
    json("run", flow(FLOW), "--id", "live", "--input", "n=11").fails(4, "verification_failed");
    Outcome unsafe = json("run", flow(FLOW), "--mode", "unsafe", "--input", "n=11").exits(0);

    assertThat(unsafe.at("certifiable")).isEqualTo("false");
    assertThat(json("show", "live").at("verifications.0.consequence")).isEqualTo("halted");
    assertThat(text("show", "live").out()).contains("Verification", "output < 10");
  }

  @Test
  void a_deprecated_flow_needs_the_option() throws IOException {
    Path old = flow(FLOW + "state: deprecated");

    json("run", old, "--input", "n=1").fails(3, "not_released");
    json("run", old, "--input", "n=1", "--allow-deprecated").exits(0);
  }

  @Test
  void compare_judges_two_envelopes() throws IOException {
    Path first = exported("a", 1);

    assertThat(json("compare", first, exported("b", 1)).exits(0).at("verdict"))
        .isEqualTo("acceptable");
    assertThat(json("compare", first, exported("c", 2)).exits(4).at("differences.0.replayed"))
        .isEqualTo("2");
  }

  @Test
  void a_key_is_trusted_only_if_it_signed() throws Exception {
    KeyPair ours = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    Path trusted = pem("ours.pub", ours.getPublic());
    Path other =
        pem("other.pub", KeyPairGenerator.getInstance("Ed25519").generateKeyPair().getPublic());
    Path signed = exported("a", 1, "--sign", pem("ours.pem", ours.getPrivate()));

    assertThat(json("verify", signed, "--trust", trusted).exits(0).at("trusted")).isEqualTo("true");
    assertThat(text("verify", signed).exits(0).out()).contains("Pass --trust");
    json("replay", signed, "--trust", other).fails(4, "invalid_envelope");
    json("verify", exported("b", 1), "--trust", trusted).fails(4, "invalid_envelope");
    json("export", "a", folder.resolve("c.writ"), "--sign", trusted).fails(2, "invalid_input");
    assertThat(folder.resolve("c.writ")).doesNotExist();
  }
}
