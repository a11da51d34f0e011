package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.Tenant;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.server.WritServer;
import dev.writ.server.internal.Tls;
import dev.writ.spi.TextFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description =
        "Serve the HTTP API and the console, and advance every unfinished run. Ctrl-C or SIGTERM stops it, and cancels nothing.")
final class ServeCommand implements Subcommand {
  @Option(
      names = "--flow",
      paramLabel = "FLOW",
      arity = "1..*",
      description = "A manifest that operators may start. Repeat for each.")
  List<Path> flows = new ArrayList<>();

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "0 takes any that is free. Default: 8420.")
  int port = 8420;

  @Option(
      names = "--address",
      paramLabel = "HOST",
      description = "Where to listen. Beyond this machine, use --tls-cert. Default: 127.0.0.1.")
  String address = "127.0.0.1";

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description =
          "Serve HTTPS with this certificate and its issuers, as PEM text. Needs --tls-key.")
  @Nullable Path certificates;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's private key, as PEM text with no password.")
  @Nullable Path key;

  @Option(
      names = "--tokens",
      paramLabel = "FILE",
      description =
          "More tokens, one on each line as NAME TENANT ROLE TOKEN. A role is viewer, approver or operator. Roles for approvals follow it, as in approver:supervisor,finance.")
  @Nullable Path tokens;

  @Option(
      names = "--actor",
      paramLabel = "NAME",
      description = "The name of WRIT_TOKEN, which is an operator's. Default: the OS user.")
  String actor = Host.user();

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "The tenant of WRIT_TOKEN. Default: 'default'.")
  Tenant tenant = Tenant.DEFAULT;

  @Option(
      names = "--role",
      paramLabel = "ROLE",
      description = "A role with which WRIT_TOKEN answers approvals. Repeat for each role.")
  List<String> roles = new ArrayList<>();

  @Option(
      names = "--workspace",
      paramLabel = "FOLDER",
      description = "Where relative paths start. Default: each manifest's folder.")
  @Nullable Path workspace;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "The ceiling of every run. Default: the manifests' grants apply.")
  @Nullable Path policy;

  @Option(names = "--allow-unsafe", description = "Let operators start runs in the mode unsafe.")
  boolean unsafe;

  @Mixin PricesOption prices = new PricesOption();
  @Mixin PackOptions packs = new PackOptions();

  @Override
  public Report execute(Host host) {
    // Everything that can be checked is checked first, so that bad input creates no store.
    Map<String, Caller> callers = callers(host.token());
    Optional<SSLContext> tls = tls();
    Flow[] offered =
        flows.stream().map(file -> packs.read(file, policy, true)).toArray(Flow[]::new);
    List<String> names = Stream.of(offered).map(flow -> Host.plan(flow).name()).toList();
    if (workspace != null && !Files.isDirectory(workspace)) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "The workspace " + workspace + " is not a folder.");
    }
    host.ceiling(policy);
    host.prices(prices.file);

    WritServer.Builder builder =
        WritServer.builder(host.serving(unsafe))
            .flows(offered)
            .replayWith(Host.TOOLS)
            .address(address)
            .port(port);
    callers.forEach(builder::token);
    tls.ifPresent(builder::tls);
    try (WritServer server = (workspace == null ? builder : builder.workspace(workspace)).start()) {
      host.terminal()
          .announce(
              Json.object().with("url", server.uri().toString()).with("flows", names),
              "Serving " + Page.count(names.size(), "flow") + " at " + server.uri());
      host.awaitInterrupt();
    }
    return Report.silent(Exit.CANCELLED);
  }

  private Optional<SSLContext> tls() {
    if (certificates == null && key == null) {
      return Optional.empty();
    } else if (certificates == null || key == null) {
      throw new WritException(
          ErrorCode.INVALID_USE, "Give both --tls-cert and --tls-key. They may name one file.");
    }
    return Optional.of(Tls.from(certificates, key));
  }

  private Map<String, Caller> callers(String own) {
    Map<String, Caller> callers = new HashMap<>();
    if (!own.isBlank()) {
      callers.put(own.strip(), Caller.of(actor, tenant, Role.OPERATOR).withApproverRoles(roles));
    } else if (!actor.equals(Host.user()) || !tenant.equals(Tenant.DEFAULT) || !roles.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "--actor, --tenant and --role describe WRIT_TOKEN, which is not set.");
    }
    List<String> lines =
        tokens == null
            ? List.of()
            : TextFile.read(tokens, 1 << 20, ErrorCode.INVALID_INPUT).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      // A token may begin with '#', so only a fifth word can begin a comment.
      String line =
          lines
              .get(i)
              .replaceAll("\\h", " ")
              .strip()
              .replaceFirst("^((?:\\S++ ++){4})#.*", "$1")
              .strip();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      String[] words = line.split("\\s+", -1);
      // A misplaced word may be the token, so none is repeated.
      if (!line.matches(
              "\\S+\\s+[A-Za-z0-9][\\w.@+-]{0,127}\\s+(?i:viewer|approver|operator)(:[^\\s,]+(,[^\\s,]+)*+)?\\s+[!-~]+")
          || callers.put(words[3], caller(words[0], words[1], words[2])) != null) {
        throw new WritException(
            ErrorCode.INVALID_INPUT,
            tokens
                + ":"
                + (i + 1)
                + ": Expected NAME TENANT ROLE TOKEN with spaces or tabs between them, and with the role viewer, approver or operator and a token that nobody else has.");
      }
    }
    if (callers.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A server lets nobody in without a token. Set WRIT_TOKEN, as from 'openssl rand -hex 32', or pass --tokens.");
    }
    return callers;
  }

  private static Caller caller(String name, String tenant, String roles) {
    String[] parts = roles.split(":", 2);
    return Caller.of(name, Tenant.of(tenant), Role.valueOf(parts[0].toUpperCase(Locale.ROOT)))
        .withApproverRoles(parts.length == 1 ? List.of() : List.of(parts[1].split(",", -1)));
  }
}
