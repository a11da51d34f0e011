package dev.writ.sigstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.packs.Packs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

class SigstoreVerifierTest {
  private static final String ADA = "ada@example.com";
  private static final String BOB = "bob@example.com";
  private static final String ISSUER = "https://id.example.com";

  @TempDir Path folder;
  private LocalSigstore sigstore;
  private Path root;
  private Path pack;
  private Path manifest;

  @BeforeEach
  void createPack() throws Exception {
    sigstore = new LocalSigstore();
    root = sigstore.trustRoot(folder.resolve("trusted_root.json"));
    pack = Files.createDirectory(folder.resolve("kit"));
    Files.writeString(pack.resolve("pack.yaml"), "{writ: 1, name: kit, version: 1.0.0}");
    manifest =
        Files.writeString(
            folder.resolve("flow.yaml"),
            "{writ: 1, name: host, packs: {kit: {path: kit}}, steps: [{id: a, uses: value, with: 1}]}");
  }

  private void signAs(String mail) throws Exception {
    Packs.attach(pack, sigstore.bundle(Packs.statement(pack), mail, ISSUER));
  }

  private Packs.Builder trusting(String mail) {
    return Packs.builder().verifier(SigstoreVerifier.of(root, mail, ISSUER));
  }

  private void refuses(Packs.Builder packs, ErrorCode code) {
    assertThatThrownBy(() -> packs.build().read(manifest))
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void a_pack_is_accepted_only_as_a_trusted_identity_signed_it() throws Exception {
    refuses(trusting(ADA), Packs.UNTRUSTED);
    signAs(BOB);
    refuses(trusting(ADA), Packs.UNTRUSTED);
    signAs(ADA);
    trusting(ADA).build().read(manifest);

    // The digest in a line is only a hint, so forging it gains nothing.
    String before = Json.parse(Packs.statement(pack)).asObject().get("digest").asText();
    Files.writeString(pack.resolve("more.txt"), "more");
    refuses(trusting(ADA), Packs.UNTRUSTED);
    String after = Json.parse(Packs.statement(pack)).asObject().get("digest").asText();
    Files.writeString(
        pack.resolve("pack.sig"),
        Files.readString(pack.resolve("pack.sig")).replace(before, after));
    refuses(trusting(ADA), Packs.UNTRUSTED);
  }

  @Test
  void the_lock_file_records_the_signer_and_holds_the_pack_to_it() throws Exception {
    Path lock = folder.resolve("flow.yaml.lock");
    Packs.Builder either =
        Packs.builder().verifier(SigstoreVerifier.of(root, ADA, ISSUER).or(BOB, ISSUER));
    signAs(BOB);
    either.build().read(manifest);
    String locked = Files.readString(lock);
    assertThat(
            Json.parse(locked)
                .asObject()
                .get("packs")
                .asObject()
                .get("kit")
                .asObject()
                .get("signer"))
        .isEqualTo(Json.object().with("identity", BOB).with("issuer", ISSUER));
    either.locked().build().read(manifest);

    Packs.builder().build().read(manifest);
    Packs.builder().locked().build().read(manifest);
    assertThat(lock).hasContent(locked);

    Files.delete(pack.resolve("pack.sig"));
    signAs(ADA);
    refuses(either.locked(), Packs.LOCK_MISMATCH);
  }

  @Test
  void a_bundle_for_other_bytes_is_not_attached() throws Exception {
    String withLineEnd = sigstore.bundle(Packs.statement(pack) + "\n", ADA, ISSUER);
    assertThatThrownBy(() -> Packs.attach(pack, withLineEnd)).hasMessageContaining("other bytes");
    assertThatThrownBy(() -> Packs.attach(pack, "{}")).hasMessageContaining("cosign sign-blob");
    assertThat(pack.resolve("pack.sig")).doesNotExist();
  }

  @Test
  void settings_that_could_accept_nothing_are_refused() throws Exception {
    assertThatThrownBy(() -> SigstoreVerifier.of(root, ADA + " ", ISSUER))
        .hasMessageContaining("no space");
    for (String text : List.of("{}", "[", "")) {
      Files.writeString(root, text);
      assertThatThrownBy(() -> trusting(ADA))
          .hasMessageContaining("is not a Sigstore trusted_root.json");
    }
  }

  /**
   * The case {@code rekor2-happy-path} of sigstore-conformance, which Sigstore's own servers
   * signed.
   */
  @Test
  @EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
  void a_real_bundle_verifies_and_fails_with_another_file_identity_issuer_entry_or_root()
      throws Exception {
    Path corpus = Path.of(System.getProperty("writ.corpus"), "sigstore");
    Path real = corpus.resolve("trusted_root.json");
    String identity =
        "https://github.com/sigstore-conformance/extremely-dangerous-public-oidc-beacon"
            + "/.github/workflows/extremely-dangerous-oidc-beacon.yml@refs/heads/main";
    String issuer = "https://token.actions.githubusercontent.com";
    byte[] file = Files.readAllBytes(corpus.resolve("a.txt"));
    JsonObject bundle =
        Json.parse(Files.readString(corpus.resolve("bundle.sigstore.json"))).asObject();
    SigstoreVerifier verifier = SigstoreVerifier.of(real, identity, issuer);
    assertThat(verifier.signerOf(file, List.of(JsonObject.EMPTY, bundle)).get("identity").asText())
        .isEqualTo(identity);

    fails(verifier, Arrays.copyOf(file, file.length - 1), bundle);
    fails(SigstoreVerifier.of(real, identity.replace("main", "mai"), issuer), file, bundle);
    fails(SigstoreVerifier.of(real, identity, ISSUER), file, bundle);
    fails(SigstoreVerifier.of(root, identity, issuer), file, bundle);

    JsonObject material = bundle.get("verificationMaterial").asObject();
    JsonObject entry = material.get("tlogEntries").asList().get(0).asObject();
    JsonObject proof = entry.get("inclusionProof").asObject();
    JsonObject foreign =
        Json.parse(sigstore.bundle("a", ADA, ISSUER))
            .asObject()
            .get("verificationMaterial")
            .asObject();
    for (Object entries :
        List.of(
            List.of(),
            foreign.get("tlogEntries"),
            List.of(entry.with("inclusionProof", proof.with("logIndex", "734"))))) {
      fails(
          verifier,
          file,
          bundle.with("verificationMaterial", material.with("tlogEntries", entries)));
    }
  }

  private static void fails(SigstoreVerifier verifier, byte[] file, JsonObject bundle) {
    assertThatThrownBy(() -> verifier.signerOf(file, List.of(bundle)))
        .isInstanceOfSatisfying(
            WritException.class, e -> assertThat(e.code()).isEqualTo(Packs.UNTRUSTED));
  }
}
