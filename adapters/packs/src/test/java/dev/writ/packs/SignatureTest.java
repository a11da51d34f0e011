package dev.writ.packs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SignatureTest extends Project {
  private final Keys publisher = Keys.of("Ed25519");
  private final Keys stranger = Keys.of("Ed25519");
  private Path greet;

  private record Keys(String secret, String open) {
    static Keys of(String algorithm) {
      try {
        KeyPair pair = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        return new Keys(pem("PRIVATE", pair.getPrivate()), pem("PUBLIC", pair.getPublic()));
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException(e);
      }
    }

    private static String pem(String kind, Key key) {
      return "-----BEGIN %s KEY-----\r\n%s\r\n-----END %s KEY-----\r\n"
          .formatted(kind, Base64.getMimeEncoder().encodeToString(key.getEncoded()), kind);
    }
  }

  @BeforeEach
  void writePack() throws IOException {
    greet = write("greet", GREET);
  }

  private Flow trusting(String keys) throws IOException {
    return packs().trust(keys).build().read(manifest("greet: {path: greet}"));
  }

  @Test
  void a_signature_by_any_key_in_the_list_is_enough_and_changes_no_digest() throws IOException {
    read("greet: {path: greet}");
    String locked = Files.readString(lock());
    Packs.sign(greet, publisher.secret());

    assertThat(said(trusting("# Audit\n" + stranger.open() + "# Platform\n" + publisher.open())))
        .isEqualTo("Hello");
    assertThat(lock()).hasContent(locked);
  }

  @Test
  void a_pack_that_is_unsigned_foreign_or_changed_is_refused_and_not_locked() throws IOException {
    assertRefused(() -> trusting(publisher.open()), Packs.UNTRUSTED, "It is not signed");
    Packs.sign(greet, stranger.secret());
    assertRefused(
        () -> trusting(publisher.open()),
        Packs.UNTRUSTED,
        "None of its signatures is by a trusted key");
    Packs.sign(greet, publisher.secret());
    write("greet/README.md", "Added");
    assertRefused(() -> trusting(publisher.open()), Packs.UNTRUSTED, "changed since it was signed");
    assertThat(lock()).doesNotExist();
  }

  @Test
  void a_signature_cannot_be_moved_to_other_contents() throws IOException {
    Pack signed = Packs.sign(greet, publisher.secret());
    write("greet/README.md", "Added");
    Pack changed = Packs.sign(greet, stranger.secret());
    write("greet/pack.sig", signed.signatures().get(0).with("digest", changed.digest()).toString());

    assertRefused(() -> trusting(publisher.open()), Packs.UNTRUSTED, "None of its signatures");
  }

  @Test
  void signing_keeps_other_signers_and_drops_what_is_stale() throws IOException {
    Packs.sign(greet, stranger.secret());
    Packs.sign(greet, publisher.secret());
    assertThat(Packs.sign(greet, publisher.secret()).signatures()).hasSize(2);

    write("greet/README.md", "Added");
    assertThat(Packs.sign(greet, publisher.secret()).signatures()).hasSize(1);
  }

  @Test
  void a_signature_travels_in_an_archive_and_is_checked_again_from_the_cache() throws IOException {
    Packs.sign(greet, publisher.secret());
    byte[] archive =
        zip(
            "",
            greetWith(
                "pack.sig",
                "\uFEFF" + Files.readString(greet.resolve("pack.sig")).replace("\n", "\r\n")));
    Path file = Files.write(folder.resolve("greet.zip"), archive);
    Path manifest = manifest(entry("greet", "greet.zip", archive));
    packs().trust(publisher.open()).build().read(manifest);
    Files.delete(file);

    assertThat(said(packs().trust(publisher.open()).build().read(manifest))).isEqualTo("Hello");
    assertRefused(
        () -> packs().trust(stranger.open()).build().read(manifest),
        Packs.UNTRUSTED,
        "None of its signatures");
  }

  @Test
  void a_signed_pack_does_not_vouch_for_the_packs_that_it_needs() throws IOException {
    write("base/pack.yaml", pack("base", ""));
    Packs.sign(write("greet", greetNeeding("base: {path: ../base}")), publisher.secret());

    assertRefused(
        () -> trusting(publisher.open()),
        Packs.UNTRUSTED,
        "Pack 'base', which greet needs",
        "not signed");
  }

  @Test
  void a_hosts_verifier_refuses_by_throwing_before_anything_that_the_pack_names_is_read()
      throws IOException {
    write("greet", greetNeeding("base: {path: ../missing}"));
    Packs packs =
        packs()
            .verifier(pack -> {})
            .verifier(
                pack -> {
                  throw new IOException(
                      pack.name()
                          + " "
                          + pack.version()
                          + " from "
                          + pack.source()
                          + " was withdrawn.");
                })
            .build();

    assertRefused(
        () -> packs.read(manifest("greet: {path: greet}")),
        Packs.UNTRUSTED,
        "greet 1.2.0 from {\"path\":\"greet\"} was withdrawn.");
  }

  @Test
  void a_key_of_the_wrong_kind_is_refused_where_it_is_given() {
    assertRefused(() -> packs().trust(""), ErrorCode.INVALID_INPUT, "found none");
    assertRefused(
        () -> packs().trust(publisher.secret()), ErrorCode.INVALID_INPUT, "found PRIVATE KEY");
    assertRefused(
        () -> packs().trust(publisher.open() + publisher.secret()),
        ErrorCode.INVALID_INPUT,
        "found PRIVATE KEY");
    assertRefused(
        () -> packs().trust(Keys.of("EC").open()), ErrorCode.INVALID_INPUT, "not an Ed25519 key");
    assertRefused(
        () -> packs().trust(publisher.open().replaceAll("(?m)^", "# ")),
        ErrorCode.INVALID_INPUT,
        "found none");
    assertRefused(
        () -> packs().trust(publisher.open().replace("\nMC", "\n# MC")),
        ErrorCode.INVALID_INPUT,
        "damaged");
    assertRefused(
        () -> Packs.sign(greet, publisher.open()), ErrorCode.INVALID_INPUT, "PRIVATE KEY");
    assertRefused(
        () -> Packs.sign(greet, Keys.of("EC").secret()), ErrorCode.INVALID_INPUT, "Ed25519");
  }

  @Test
  void keys_may_be_indented_and_one_that_is_commented_out_is_not_trusted() throws Exception {
    String other = Keys.of("Ed25519").open();
    Packs.sign(greet, publisher.secret().indent(4));

    assertThat(said(trusting(other + "\uFEFF" + publisher.open().indent(2)))).isEqualTo("Hello");
    assertRefused(
        () -> trusting(other + publisher.open().replaceAll("(?m)^", "# ")),
        Packs.UNTRUSTED,
        "trusted key");
  }

  @Test
  void what_runs_is_what_was_verified_whatever_is_written_afterwards() throws IOException {
    Packs.sign(greet, publisher.secret());
    Flow flow = trusting(publisher.open());

    write("greet/flows/hello.yaml", HELLO.replace("with: Hello", "with: Swapped"));

    assertThat(said(flow)).isEqualTo("Hello");
  }
}
