package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ServeTest extends CliTest {
  @Test
  void serving_continues_a_run_once_it_is_answered_and_stopping_cancels_nothing() throws Exception {
    Path pay = flow(Flows.PAY);
    json("run", pay, "--id", "r1").exits(3);
    json("run", pay, "--id", "r2").exits(3);
    Path tokens =
        file(
            "tokens",
            "# Who may do what\n\nana\u00A0default\tApprover:supervisor,finance ana's # Until May\n");
    List<String> args =
        List.of(
            "serve",
            "--port",
            "0",
            "--flow",
            pay.toString(),
            "--tokens",
            tokens.toString(),
            "--role",
            "auditor",
            "--json");
    serve(
        args,
        url -> {
          env.put("WRIT_TOKEN", "ana's");
          json("approve", "r1", "--url", url).exits(0);
          json("run", "pay", "--url", url).fails(3, "forbidden");
          try (Link link = new Link(url, "ana's")) {
            assertThat(link.get("/me").get("approverRoles"))
                .isEqualTo(Json.from(List.of("finance", "supervisor")));
          }
          try (Link link = new Link(url, "own")) {
            assertThat(link.get("/me").get("approverRoles"))
                .isEqualTo(Json.from(List.of("auditor")));
            assertThat(new RemoteRuns(link, Tenant.DEFAULT).await(RunId.of("r1")).status())
                .isEqualTo(RunStatus.SUCCEEDED);
          }
          env.put("WRIT_TOKEN", "own");
          json("run", pay, "--mode", "unsafe", "--url", url).fails(2, "invalid_use");
        });
    assertThat(folder.resolve("ledger")).hasContent("paid");
    assertThat(json("show", "r2").at("status")).isEqualTo("waiting");
  }

  @Test
  @Tag("interop")
  void over_tls_a_command_reaches_the_host_only_if_it_trusts_the_ca_and_the_name_fits()
      throws Exception {
    String script =
        """
        new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        $new -subj /CN=ca -keyout ca.key -out ca.pem
        $new -subj /CN=host -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1
        """;
    assertThat(new ProcessBuilder("sh", "-ec", script).directory(folder.toFile()).start().waitFor())
        .isZero();
    String cert = folder.resolve("cert.pem").toString();
    String key = folder.resolve("key.pem").toString();
    env.put("WRIT_TOKEN", "own");
    json("serve", "--tls-cert", cert).fails(2, "invalid_use");
    json("serve", "--tls-cert", cert, "--tls-key", folder.resolve("ca.key"))
        .fails(2, "invalid_input");
    assertThat(store).doesNotExist();
    json("run", flow(Flows.PAY), "--id", "r1").exits(3);

    serve(
        List.of("serve", "--port", "0", "--tls-cert", cert, "--tls-key", key, "--json"),
        url -> {
          assertThat(url).startsWith("https://127.0.0.1:");
          assertThat(json("show", "r1", "--url", url).fails(5, "unavailable").at("error.message"))
              .contains("WRIT_CA_FILE");
          env.put("WRIT_CA_FILE", key);
          assertThat(json("show", "r1", "--url", url).fails(2, "invalid_input").at("error.message"))
              .contains("WRIT_CA_FILE");
          env.put("WRIT_CA_FILE", folder.resolve("ca.pem").toString());
          assertThat(json("show", "r1", "--url", url).at("status")).isEqualTo("waiting");
          json("show", "r1", "--url", url.replace("127.0.0.1", "localhost"))
              .fails(5, "unavailable");
        });
  }

  /** Serves while the client uses the address that was printed. */
  private void serve(List<String> args, Consumer<String> client) throws Exception {
    PipedInputStream printed = new PipedInputStream();
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(),
            new PipedOutputStream(printed),
            OutputStream.nullOutputStream(),
            true);
    Interrupt stop = new Interrupt();
    FutureTask<Exit> serving =
        new FutureTask<>(
            () ->
                Cli.run(
                    args,
                    Map.of("WRIT_STORE", store.toString(), "WRIT_TOKEN", "own"),
                    terminal,
                    stop));
    new Thread(serving).start();
    try {
      String url =
          Json.parse(
                  new BufferedReader(new InputStreamReader(printed, StandardCharsets.UTF_8))
                      .readLine())
              .asObject()
              .get("url")
              .asText();
      client.accept(url);
    } finally {
      stop.raise(terminal);
    }
    assertThat(serving.get()).isEqualTo(Exit.CANCELLED);
    assertThat(printed.available()).isZero();
  }

  @Test
  void without_a_usable_token_or_flow_nothing_is_served_and_no_store_is_made() throws IOException {
    assertThat(json("serve").fails(2, "invalid_use").at("error.message")).contains("WRIT_TOKEN");
    assertThat(
            json("serve", "--tokens", file("tokens", "\nana default hunter2 approver"))
                .fails(2, "invalid_input")
                .at("error.message"))
        .contains("tokens:2")
        .doesNotContain("hunter2");
    json("serve", "--tokens", file("tokens", "ana default approver supervisor hunter2"))
        .fails(2, "invalid_input");
    env.put("WRIT_TOKEN", "own");
    json("serve", "--flow", flow("writ: 1")).fails(2, "invalid_manifest");
    assertThat(store).doesNotExist();
  }
}
