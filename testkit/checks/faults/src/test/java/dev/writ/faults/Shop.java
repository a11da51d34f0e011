package dev.writ.faults;

import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/**
 * The workload: each run stores an artifact and makes three {@code once} payments, two of them in
 * parallel. Its tools echo a secret wherever they can.
 *
 * <p>A run's id says all about it: {@code TENANT-CYCLE-NUMBER}. Only the tenant {@code brief} is
 * ever purged, and every fifth run waits for an approval.
 */
final class Shop {
  static final String SECRET = "tk_Qv7xN2pLw9ZrB4mYc8Hd";
  static final String PLAINTEXT = "violet-giraffe-7731";
  static final Tenant BRIEF = Tenant.of("brief");
  static final List<String> PAYMENTS = List.of("a", "b", "c");

  private static final Secret TOKEN = Secret.env("SHOP_TOKEN");
  private static final JsonValue ANY = Json.object();
  private static final String MANIFEST =
      """
      writ: 1
      name: order
      inputs: {note: {type: string}, large: {type: boolean}}
      policy: {ask: [{tool: wire, when: input.large}]}
      concurrency: 2
      steps:
        - {id: file, uses: file, with: "${{ inputs.note }}"}
        - {id: quote, uses: quote, onFailure: continue}
        - {id: a, needs: [file], uses: pay, with: "${{ steps.file.output.artifact }}"}
        - {id: b, needs: [a], uses: pay, with: "${{ steps.a.output }}"}
        - {id: c, needs: [a], uses: wire, with: {large: "${{ inputs.large }}"}}
      outputs:
        a: ${{ steps.a.output }}
        b: ${{ steps.b.output }}
        c: ${{ steps.c.output }}
      """;

  private final Flow flow = Flow.parse(MANIFEST);
  private final Ledger ledger;
  private final Consumer<ToolCall> beforePayment;

  Shop(Ledger ledger) {
    this(ledger, call -> {});
  }

  Shop(Ledger ledger, Consumer<ToolCall> beforePayment) {
    this.ledger = ledger;
    this.beforePayment = beforePayment;
  }

  static RunId id(int cycle, int number) {
    return RunId.of((number % 3 == 0 ? "kept-" : "brief-") + cycle + "-" + number);
  }

  static Tenant tenant(RunId run) {
    return Tenant.of(run.value().substring(0, run.value().indexOf('-')));
  }

  static String keyText(int generation) {
    byte[] key = new byte[32];
    new Random(generation).nextBytes(key);
    return Base64.getEncoder().encodeToString(key);
  }

  static StoreKey key(int generation) {
    return StoreKey.of(Secret.env("WRIT_KEY"), reference -> Optional.of(keyText(generation)));
  }

  static Store unlock(Store raw, int generation) {
    return generation == 0 ? Encryption.withoutKey(raw) : Encryption.open(raw, key(generation));
  }

  /** Brings the store to a generation of keys, or finishes doing so. */
  static void rekey(Store raw, int generation) {
    if (generation == 1) {
      Encryption.enable(raw, key(1));
    } else {
      Encryption.rotate(raw, key(generation - 1), key(generation));
    }
  }

  Writ.Builder builder(Store store) {
    return Writ.builder()
        .store(store)
        .register(tools(), registry -> registry.provide(SecretSource.class, new Vault()));
  }

  /** {@code pay} can look a payment up. After {@code wire}, doubt waits for a person. */
  Component tools() {
    List<Tool<JsonValue>> tools =
        List.of(
            Tool.of("file", EffectKind.IDEMPOTENT, ANY, Shop::file).secrets(TOKEN),
            Tool.of("quote", EffectKind.READ, ANY, Shop::quote).secrets(TOKEN),
            Tool.of("pay", EffectKind.ONCE, ANY, this::pay)
                .settleTime(Duration.ZERO)
                .lookUp((input, call) -> Optional.of(ledger.find(call.run(), call.step()))),
            Tool.of("wire", EffectKind.ONCE, ANY, this::pay));
    return registry -> tools.forEach(registry::add);
  }

  /** Starts the run, or finds it again, and takes it as far as it goes unaided. */
  Run order(Writ writ, RunId id) {
    boolean large = id.value().matches(".*[49]");
    return writ.tenant(tenant(id))
        .start(flow, id, Map.of("note", PLAINTEXT + " for " + id, "large", large))
        .await();
  }

  /** Repeats the request, approves, and answers doubt from the ledger. */
  Run finish(Writ writ, RunId id) {
    Runs runs = writ.tenant(tenant(id));
    Run run = order(writ, id);
    while (!run.waits().isEmpty()) {
      Wait wait = run.waits().get(0);
      if (wait.kind().equals(Wait.Kind.APPROVAL)) {
        runs.approve(wait.id(), "clerk");
      } else {
        runs.reconcile(wait.id(), ledger.find(id, wait.step()), "clerk", "Read the ledger.");
      }
      run = runs.run(id).await();
    }
    return run;
  }

  private String pay(JsonValue input, ToolCall call) throws IOException {
    beforePayment.accept(call);
    return ledger.pay(call.run(), call.step());
  }

  private static Map<String, String> file(JsonValue note, ToolCall call) {
    String text = note.asText() + " with " + call.secret(TOKEN);
    call.progress(text);
    InputStream bytes = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    return Map.of("text", text, "artifact", call.artifact("note", bytes));
  }

  private static String quote(JsonValue input, ToolCall call) {
    String refusal = "No quote for " + call.secret(TOKEN);
    throw new IllegalStateException(refusal, new IllegalArgumentException(refusal));
  }

  private static final class Vault implements SecretSource {
    @Override
    public String name() {
      return "env";
    }

    @Override
    public Optional<String> resolve(Secret secret, Authority authority) {
      return Optional.of(SECRET);
    }
  }
}
