package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.util.Base64;
import org.junit.jupiter.api.Test;

/** The adapters have their own tests. These show that the command line reaches each. */
class OutsideTest extends CliTest {
  @Test
  void a_plan_shows_what_is_isolated_and_a_dry_run_reaches_nobody() throws IOException {
    Path flow =
        flow(
            """
        writ: 1
        name: outside
        policy: {commands: [git], hosts: [127.0.0.1], privateNetwork: true}
        mcp: {files: {command: [git]}}
        a2a: {helper: {url: "http://127.0.0.1:1"}}
        containers: {box: {engine: git, image: "sha256:%s"}}
        steps:
          - {id: a, uses: "mcp:files/read"}
          - {id: b, uses: "a2a:helper", with: {prompt: Hello}}
          - {id: c, uses: "containers:box", with: {command: [git]}}
          - {id: d, uses: process.run, with: {command: [git]}}
        """
                .formatted("0".repeat(64)));

    assertThat(text("plan", flow).exits(0).out())
        .containsPattern("containers:box +in a container")
        .containsPattern("process.run +on the host")
        .containsPattern("mcp:files +on the host");
    assertThat(json("run", flow, "--mode", "dry-run").exits(0).at("effects.0.simulated"))
        .isEqualTo("true");
  }

  @Test
  void a_later_command_finds_what_an_earlier_one_remembered() throws IOException {
    String manifest =
        "{writ: 1, name: notes, memories: {notes: {}}, steps: [{id: a, uses: 'memories:notes/%s', with: %s}], outputs: {a: '${{ steps.a.output }}'}}";

    json("run", flow(manifest.formatted("put", "{entries: [{key: tea, text: Ada likes oolong.}]}")))
        .exits(0);

    assertThat(
            json("run", flow(manifest.formatted("search", "{query: oolong}")))
                .exits(0)
                .at("outputs.a.entries.0.key"))
        .isEqualTo("tea");
  }

  @Test
  void a_pack_is_locked_and_its_signature_checked() throws Exception {
    KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    Files.createDirectory(folder.resolve("kit"));
    file(
        "kit/pack.yaml",
        "{writ: 1, name: kit, version: 1.0.0, flows: {one: {version: 1.0.0, steps: [{id: a, uses: value}]}}}");
    Path flow =
        flow(
            "{writ: 1, name: user, packs: {kit: {path: kit}}, steps: [{id: a, uses: 'flow:one'}]}");
    Path trusted = pem("kit.pub", keys.getPublic());

    json("plan", flow, "--locked").fails(2, "pack_lock_mismatch");
    json("plan", flow, "--trust-packs", trusted).fails(2, "pack_untrusted");
    Path statement = folder.resolve("statement.json");
    json("sign-pack", folder.resolve("kit")).fails(2, "invalid_use");
    json("sign-pack", folder.resolve("kit"), "--statement", statement).exits(0);
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(statement));
    Path bundle = folder.resolve("bundle.json");
    Files.writeString(
        bundle,
        "{\"messageSignature\": {\"messageDigest\": {\"digest\": \"%s\"}}}"
            .formatted(Base64.getEncoder().encodeToString(digest)));
    json("sign-pack", folder.resolve("kit"), "--bundle", bundle).exits(0);
    assertThat(folder.resolve("kit/pack.sig")).content().contains("sigstore/1");
    json("sign-pack", folder.resolve("kit"), "--key", pem("kit.pem", keys.getPrivate())).exits(0);
    assertThat(json("lock", flow).exits(0).at("packs.0")).isEqualTo("kit");
    json("run", flow, "--locked", "--offline", "--trust-packs", trusted).exits(0);
  }
}
