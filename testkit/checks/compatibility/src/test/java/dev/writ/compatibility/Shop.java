package dev.writ.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Secret;
import dev.writ.postgres.PostgresStore;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.testkit.PostgresServer;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * The host that wrote the fixtures. Their runs pin its tools, so add to it and change nothing. Its
 * flow is parsed from text, so that no run records a folder.
 */
final class Shop {
  /** Protects nothing but the encrypted fixture. */
  static final StoreKey KEY =
      StoreKey.of(Secret.env("FIXTURE_KEY"), reference -> Optional.of("A".repeat(43) + "="));

  private static final Flow FLOW =
      Flow.parse(
          """
          writ: 1
          name: refund
          inputs:
            order: {type: string}
          policy:
            ask: ["tool:pay"]
          budget: {toolCalls: 10, modelCalls: 5}
          steps:
            - {id: decide, uses: "agent:clerk", with: {prompt: "Settle ${{ inputs.order }}."}}
            - {id: confirm, needs: [decide], uses: signal, output: {type: number}}
            - id: pay
              needs: [confirm]
              uses: pay
              with: {order: "${{ inputs.order }}", amount: "${{ steps.confirm.output }}"}
          outputs:
            receipt: ${{ steps.pay.output }}
          """);

  record Order(@NotBlank String id) {}

  record Payment(@NotBlank String order, @Positive BigDecimal amount, Optional<String> note) {}

  /** Each call that reached a tool. */
  final List<String> calls = new CopyOnWriteArrayList<>();

  Component[] components() {
    Tool<Order> look =
        Tool.read(
            "look",
            Order.class,
            order -> {
              calls.add("look " + order.id());
              return "Zerbrochen, 壊れた. ".repeat(40); // Long enough to be stored once and shared.
            });
    Tool<Payment> pay =
        Tool.once(
            "pay",
            Payment.class,
            (payment, call) -> {
              calls.add("pay " + payment.order());
              if (payment.order().equals("in-doubt")) {
                throw new IOException("The bank hung up.");
              }
              byte[] receipt = ("Paid " + payment.amount()).getBytes(StandardCharsets.UTF_8);
              return call.artifact("receipt.txt", new ByteArrayInputStream(receipt));
            });
    Object ask = Map.of("calls", List.of(Map.of("name", "look", "arguments", new Order("A-17"))));
    Model model = ScriptedModel.of("main", List.of(ask, "Refund it."));
    return new Component[] {
      pay, Agent.named("clerk").model(model).instructions("Be fair.").tools(look)
    };
  }

  Writ open(Store store) {
    return Writ.builder().store(store).register(components()).autoResume(false).build();
  }

  /** Leaves a run at each kind of wait in the given store, and dies without closing it. */
  public static void main(String[] args) {
    new Shop().fill(DuckDbStore.open(Path.of(args[0]))).close();
    new HelpDesk().fill(DuckDbStore.open(Path.of(args[0])));
    Runtime.getRuntime().halt(0);
  }

  private Writ fill(Store store) {
    Writ writ = open(store);
    for (String id : List.of("finished", "in-doubt", "approval", "signal")) {
      Run run = writ.start(FLOW, RunId.of(id), Map.of("order", id)).await();
      if (!id.equals("signal")) {
        writ.signal(id, new BigDecimal("249.95"), "ana", "Seen the bill.");
        writ.resume(run.id()).await();
      }
      if (id.equals("finished") || id.equals("in-doubt")) {
        writ.approve(id, "ana", "");
        writ.resume(run.id()).await();
      }
    }
    return writ;
  }

  static Store postgres(String url) {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(url);
    return PostgresStore.open(source);
  }

  /** Fills an empty database, and dumps it as statements that JDBC can run. */
  void recordPostgres(String url, Path dump) throws Exception {
    fill(postgres(url)).close();
    new HelpDesk().fill(postgres(url)).close();
    Process dumper =
        new ProcessBuilder(
                "pg_dump",
                "--inserts",
                "--no-owner",
                "--no-privileges",
                url.substring("jdbc:".length()))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Files.write(
        dump,
        dumper
            .inputReader(StandardCharsets.UTF_8)
            .lines()
            .filter(line -> !line.isEmpty() && !line.startsWith("--") && !line.startsWith("\\"))
            .toList());
    assertThat(dumper.waitFor()).isZero();
  }

  /** Writes the fixtures of today's format into a new folder. */
  void record(Path fixtures, Path scratch) throws Exception {
    Files.createDirectory(fixtures);
    Path store = scratch.resolve("store");
    Process host =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + scratch,
                "--class-path",
                System.getProperty("java.class.path"),
                Shop.class.getName(),
                store.toString())
            .redirectErrorStream(true)
            .start();
    List<String> output = host.inputReader().lines().toList();
    assertThat(host.waitFor()).as("%s", output).isZero();
    zip(store, fixtures.resolve("killed.zip"));

    KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    Files.writeString(fixtures.resolve("key.pub"), pem("PUBLIC", keys.getPublic().getEncoded()));
    try (Writ writ = open(DuckDbStore.open(store))) {
      writ.run(RunId.of("finished"))
          .exportSigned(
              fixtures.resolve("finished.writ"), pem("PRIVATE", keys.getPrivate().getEncoded()));
    }
    zip(store, fixtures.resolve("closed.zip"));

    try (Store plain = DuckDbStore.open(store)) {
      Encryption.enable(plain, KEY);
    }
    zip(store, fixtures.resolve("encrypted.zip"));
    try (PostgresServer server = PostgresServer.start()) {
      recordPostgres(server.newDatabase(), fixtures.resolve("postgres.sql"));
    }
  }

  private static String pem(String kind, byte[] key) {
    return "-----BEGIN %s KEY-----\n%s\n-----END %1$s KEY-----\n"
        .formatted(kind, Base64.getEncoder().encodeToString(key));
  }

  /** Leaves out the lock's holder, which names this machine. */
  private static void zip(Path store, Path archive) throws IOException {
    try (Stream<Path> files = Files.walk(store);
        ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        if (!file.endsWith("writ.holder")) {
          zip.putNextEntry(
              new ZipEntry(store.relativize(file).toString().replace(File.separatorChar, '/')));
          Files.copy(file, zip);
        }
      }
    }
  }
}
