package dev.writ.manual;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/**
 * Sets up what a page's examples take for granted: a run in the right state, and files. It also
 * provokes and prints the messages that the page quotes.
 */
final class Scenes {
  private Scenes() {}

  static void set(Page page) throws IOException, GeneralSecurityException {
    Path folder = Files.createDirectories(Path.of(page.name()));
    Documents.save(page, folder);
    Given.store = Store.inMemory();
    Given.writ = Writ.builder().store(Given.store).register(Given.support, Given.pay).build();
    switch (page.path().replace("docs/", "")) {
      case "a2a.md", "flows.md" -> start("steps: [{id: ask, uses: signal}]");
      case "limits.md" -> start("budget: {euros: 0}, steps: [{id: a, uses: pay, with: {to: Ana}}]");
      case "effects.md" -> start("steps: [{id: a, uses: pay, with: {to: Ana}}]");
      case "evaluation.md" ->
          refund(Given.writ)
              .export(Files.createDirectories(folder.resolve("recordings")).resolve("a.writ"));
      case "guard.md" ->
          Files.writeString(folder.resolve("contract.json"), page.blocks("json").get(0).text());
      case "manifest.md" -> {
        String misspelt = page.blocks("yaml").get(0).text().replace("[check]", "[chek]");
        Path file = Files.writeString(Path.of("flow.yaml"), misspelt);
        quote(() -> Given.writ.plan(Flow.read(file)));
      }
      case "modes.md" ->
          Files.writeString(
              folder.resolve("chats.jsonl"), "[{\"role\": \"user\", \"content\": \"Hello\"}]");
      case "operations.md" -> {
        refund(Given.writ.tenant(Tenant.of("acme")));
        Files.writeString(folder.resolve("scan.pdf"), "A scan");
      }
      case "packs.md" -> keys(folder.resolve("publisher.key"), folder.resolve("trusted.pem"));
      case "approvals.md" -> Given.run = Given.writ.start(Given.request).await();
      case "recovery.md" -> {
        start("steps: [{id: a, uses: assert, with: {that: false}}]");
        Files.writeString(
            folder.resolve("deploy.yaml"), manifest("steps: [{id: a, uses: value, with: 1}]"));
      }
      case "replay.md" -> {
        keys(folder.resolve("key.pem"), folder.resolve("key.pub"));
        refund(Given.writ).export(folder.resolve("quoted.writ"));
        System.out.println(Files.readString(folder.resolve("quoted.writ")));
      }
      case "sql.md" -> refund(Given.writ);

      case "testing.md" -> refund(Given.writ).export(folder.resolve("ticket-4711.writ"));
      default -> {}
    }
  }

  private static String manifest(String keys) {
    return "{writ: 1, name: scene, " + keys + "}";
  }

  private static void start(String keys) {
    Given.run = Given.writ.start(Flow.parse(manifest(keys)), Given.id, Map.of()).await();
  }

  private static Run refund(Runs runs) {
    Run asking = runs.start(Given.request).await();
    Given.run = runs.approve(asking.approvals().get(0).id(), "ada").await();
    return Given.run;
  }

  private static void quote(ThrowingCallable mistake) {
    System.out.println(catchThrowable(mistake).getMessage());
  }

  private static void keys(Path secret, Path trusted) throws IOException, GeneralSecurityException {
    KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    Files.writeString(secret, pem("PRIVATE", pair.getPrivate()));
    Files.writeString(trusted, pem("PUBLIC", pair.getPublic()));
  }

  private static String pem(String kind, Key key) {
    return "-----BEGIN %s KEY-----\n%s\n-----END %s KEY-----\n"
        .formatted(kind, Base64.getEncoder().encodeToString(key.getEncoded()), kind);
  }
}
