package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The keys are the JDK's or OpenSSL's, so Bouncy Castle is never checked against itself. */
class SignatureTest extends EngineFixture {
  private final KeyPair ours = keys("Ed25519");
  private final KeyPair theirs = keys("Ed25519");
  private Envelope unsigned;
  private Path file;
  private String signed;

  @BeforeEach
  void sign() throws IOException {
    unsigned = envelope(run(open(ledger.tool()), PAY));
    file = folder.resolve("signed.writ");
    unsigned.exportSigned(file, secret(ours));
    signed = Files.readString(file);
  }

  static KeyPair keys(String algorithm) {
    try {
      return KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String pem(String label, Key key) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(key.getEncoded()));
  }

  static String secret(KeyPair keys) {
    return pem("PRIVATE KEY", keys.getPrivate());
  }

  private static String shared(KeyPair keys) {
    return pem("PUBLIC KEY", keys.getPublic());
  }

  private Envelope read(String text) throws IOException {
    return Envelope.read(Files.writeString(folder.resolve("edited.writ"), text));
  }

  private static String lastLine(String text) {
    return text.lines().reduce((first, second) -> second).orElseThrow();
  }

  @Test
  void a_signed_envelope_verifies_against_any_trusted_key_and_replays() throws IOException {
    Envelope envelope =
        read(signed).requireSigner(shared(theirs) + "# The release key\n" + shared(ours));

    assertThat(envelope.signer()).isPresent();
    assertThat(envelope.head()).isEqualTo(unsigned.head());
    assertThat(envelope.replay(ledger.tool()).verdict()).isEqualTo(Verdict.ACCEPTABLE);
  }

  @Test
  void no_signature_and_another_key_are_not_trusted() {
    assertThat(unsigned.signer()).isEmpty();
    assertRefused(ErrorCode.INVALID_ENVELOPE, () -> unsigned.requireSigner(shared(ours)))
        .contains("not signed");
    assertRefused(ErrorCode.INVALID_ENVELOPE, () -> read(signed).requireSigner(shared(theirs)))
        .contains(Envelope.read(file).signer().orElseThrow(), "not trusted");
  }

  @Test
  void a_rebuilt_chain_fails_whatever_it_does_about_the_signature() throws IOException {
    Run other =
        open(builder -> builder.store(Store.inMemory()).register(ledger.tool()))
            .start(PAY, ID, Map.of("amount", 5000))
            .await();
    Envelope rebuilt = envelope(other);
    String text = Files.readString(folder.resolve("r1.writ"));
    JsonObject original = Json.parse(lastLine(signed)).asObject();
    String borrowed =
        text.replace(
            lastLine(text),
            original.with("head", rebuilt.head()).with("events", other.events().size()).toString());
    rebuilt.exportSigned(file, secret(theirs));

    assertRefused(ErrorCode.INVALID_ENVELOPE, () -> read(borrowed))
        .contains("signature does not fit");
    assertRefused(ErrorCode.INVALID_ENVELOPE, () -> rebuilt.requireSigner(shared(ours)));
    assertRefused(
        ErrorCode.INVALID_ENVELOPE, () -> Envelope.read(file).requireSigner(shared(ours)));
  }

  @Test
  void a_chain_that_is_cut_short_under_a_new_last_line_fails_the_signature() {
    List<String> lines = signed.lines().toList();
    for (int events = 1; events < lines.size() - 2; events++) {
      JsonObject trailer =
          Json.parse(lastLine(signed))
              .asObject()
              .with("events", events)
              .with("head", Json.parse(lines.get(events)).asObject().get("hash"));
      String cut = String.join("\n", lines.subList(0, events + 1)) + "\n" + trailer;

      assertRefused(ErrorCode.INVALID_ENVELOPE, () -> read(cut)).contains("signature does not fit");
    }
  }

  @Test
  void the_signature_covers_even_what_the_chain_does_not() {
    String respelt = signed.replace("\"amount\":50", "\"amount\":5e1");

    assertRefused(ErrorCode.INVALID_ENVELOPE, () -> read(respelt))
        .contains("signature does not fit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key", "signature"})
  void half_a_signature_fails(String member) {
    JsonObject trailer = Json.parse(lastLine(signed)).asObject();
    for (JsonValue other : Arrays.asList(null, JsonNull.NULL, Json.from(""), Json.from(1))) {
      assertRefused(
          ErrorCode.INVALID_ENVELOPE,
          () -> read(signed.replace(lastLine(signed), trailer.with(member, other).toString())));
    }
  }

  @Test
  void what_git_and_editors_add_keeps_the_signature_and_the_keys_good() throws IOException {
    Envelope envelope = read("\uFEFF" + signed.replace("\n", "\r\n") + "\r\n");

    assertThat(envelope.requireSigner("\uFEFF" + shared(ours).replace("\n", "\r\n")).signer())
        .isEqualTo(Envelope.read(file).signer());
  }

  @Test
  void signing_again_replaces_the_signature() throws IOException {
    read(signed).exportSigned(file, secret(theirs));
    Envelope.read(file).requireSigner(shared(theirs)).exportSigned(file, secret(ours));

    assertThat(file).hasContent(signed);
  }

  @Test
  void a_wrong_kind_of_key_is_explained_and_never_shown() {
    String body = secret(ours).lines().toList().get(1);
    Map<String, String> wrong =
        Map.of(
            "key.pem",
            "found none",
            shared(ours),
            "found PUBLIC KEY",
            secret(keys("EC")),
            "not an Ed25519 key",
            secret(keys("Ed448")),
            "not an Ed25519 key",
            pem("ENCRYPTED PRIVATE KEY", ours.getPrivate()),
            "decrypt",
            secret(ours).substring(0, 70),
            "cut short",
            secret(ours).replace(body, body.substring(8)),
            "damaged",
            secret(ours) + secret(theirs),
            "2 private keys");

    wrong.forEach(
        (key, advice) ->
            assertRefused(ErrorCode.INVALID_INPUT, () -> unsigned.exportSigned(file, key))
                .contains(advice)
                .doesNotContain(body.substring(24, 40)));
    assertThat(file).hasContent(signed);
    for (String trusted : List.of("", secret(ours), shared(ours) + shared(keys("EC")))) {
      assertRefused(ErrorCode.INVALID_INPUT, () -> read(signed).requireSigner(trusted))
          .contains("-pubout")
          .doesNotContain(body);
    }
  }

  @Test
  @Tag("interop")
  void openssl_makes_the_keys_and_checks_the_signature_without_writ() throws Exception {
    shell(
        "openssl genpkey -algorithm ed25519 -out key.pem && openssl pkey -in key.pem -pubout -out key.pub");
    unsigned.exportSigned(file, Files.readString(folder.resolve("key.pem")));
    String manual = Files.readString(Path.of("..", "docs", "replay.md"));
    String recipe = manual.substring(manual.indexOf("printf 'writ envelope"));

    assertThat(
            Envelope.read(file).requireSigner(Files.readString(folder.resolve("key.pub"))).signer())
        .contains(
            "sha256:"
                + shell("openssl pkey -pubin -in key.pub -outform DER | sha256sum")
                    .substring(0, 64));
    assertThat(shell(recipe.substring(0, recipe.indexOf("```"))))
        .contains("Signature Verified Successfully");
  }

  private String shell(String script) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("sh", "-ec", script)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
