package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.server.WritServer;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The command line against an application that holds the store, and has a tool that the command
 * line lacks.
 */
class RemoteTest extends CliTest {
  private static final String REFUND =
      """
      writ: 1
      name: refund & co
      inputs: {order: {type: string}, euros: {type: integer, default: 5}}
      policy: {ask: [{tool: refund, when: input.euros > 100}]}
      steps: [{id: pay, uses: refund, with: {order: "${{ inputs.order }}", euros: "${{ inputs.euros }}"}}]
      outputs: {receipt: "${{ steps.pay.output }}"}
      """;

  private final List<String> refunded = new CopyOnWriteArrayList<>();
  private Writ app;
  private WritServer server;

  record Refund(String order, int euros) {}

  @BeforeEach
  void startTheApplication() {
    Tool<Refund> refund =
        Tool.once(
            "refund",
            Refund.class,
            in -> {
              refunded.add(in.order());
              if (in.order().equals("lost")) {
                throw new IOException("No reply.");
              }
              return "R-" + in.order();
            });
    Flow ask =
        Flow.parse(
            "{writ: 1, name: ask, budget: {steps: 1}, steps: [{id: a, uses: signal}, {id: b, needs: [a], uses: refund, with: {order: b, euros: 1}}]}");
    app = Writ.builder().store(DuckDbStore.open(store)).register(refund).build();
    server =
        WritServer.builder(app)
            .port(0)
            .flows(Flow.parse(REFUND), ask)
            .token("otto's", Caller.of("otto", Role.OPERATOR))
            .token("vera's", Caller.of("vera", Role.VIEWER))
            .start();
    env.put("WRIT_TOKEN", "otto's");
  }

  @AfterEach
  void stopIt() {
    server.close();
    app.close();
  }

  private Outcome remote(Object... words) {
    return json(Stream.concat(Stream.of(words), Stream.of("--url", server.uri() + "/")).toArray());
  }

  @Test
  void a_host_counts_and_selects_runs_and_a_filter_that_cannot_be_sent_is_refused() {
    for (String id : List.of("a1", "a2", "b1")) {
      app.start(Flow.parse(REFUND), RunId.of(id), new Refund(id, 250)).await();
    }
    try (Link link = new Link(server.uri().toString(), "vera's")) {
      Runs runs = new RemoteRuns(link, Tenant.DEFAULT);
      RunQuery all = RunQuery.all();

      assertThat(runs.count(all.limit(1))).isEqualTo(3);
      RunQuery later = all.after(runs.list(all).get(0));
      assertThatThrownBy(() -> runs.count(later)).hasMessageContaining("first page");
      assertThat(runs.count(all.idStartsWith("a"))).isEqualTo(2);
      assertThat(
              List.of(
                  all.sessions(),
                  all.restored(),
                  all.parent(RunId.of("a1")),
                  all.blockedBy(ErrorCode.TOOL_MISSING)))
          .allSatisfy(query -> assertThat(runs.list(query)).isEmpty());
      assertThat(
              List.of(
                  all.role("finance"),
                  all.waitingFor(Wait.Kind.SIGNAL),
                  all.tenant(Tenant.of("other"))))
          .allSatisfy(
              query ->
                  assertThatThrownBy(() -> runs.count(query))
                      .hasMessageContaining("Leave the rest out"));
    }
  }

  @Test
  void while_the_app_runs_an_operator_can_list_and_approve_and_a_second_writer_is_told_how()
      throws IOException {
    app.start(Flow.parse(REFUND), RunId.of("r1"), new Refund("007", 250)).await();
    assertThat(json("approve", "r1").fails(5, "store_locked").at("error.message"))
        .contains("--url", "WRIT_TOKEN");

    assertThat(
            remote("runs", "--status", "waiting", "--flow", "refund & co", "--since", "1d")
                .exits(0)
                .at("runs.0.run"))
        .isEqualTo("r1");
    assertThat(text("show", "r1", "--url", server.uri()).out()).contains("--url " + server.uri());
    remote(
            "approve",
            remote("show", "r1").at("waiting.0.id"),
            "--actor",
            "ana",
            "--reason",
            "Seen it.")
        .exits(0);
    assertThat(remote("resume", "r1").exits(0).at("outputs.receipt")).isEqualTo("R-007");

    assertThat(refunded).containsExactly("007");
    assertThat(app.run(RunId.of("r1")).events())
        .filteredOn(event -> event.type().equals("approval.granted"))
        .singleElement()
        .satisfies(
            event ->
                assertThat(event.data().members())
                    .containsEntry("actor", Json.from("otto"))
                    .containsEntry("reason", Json.from("For ana. Seen it.")));
    remote("export", "r1", folder.resolve("r1.writ")).exits(0);
    assertThat(json("verify", folder.resolve("r1.writ")).exits(0).at("status"))
        .isEqualTo("succeeded");
  }

  @Test
  void a_run_starts_by_name_or_from_the_same_manifest_and_from_no_other() throws IOException {
    assertThat(
            remote("run", "refund & co", "--id", "r1", "--input", "order=007")
                .exits(0)
                .at("outputs.receipt"))
        .isEqualTo("R-007");
    remote("run", flow(REFUND), "--id", "r2", "--input", "order=8", "--input", "euros=101")
        .exits(3);
    remote("run", flow(REFUND.replace("100", "999")), "--input", "order=9")
        .fails(2, "flow_differs");
    remote("run", flow(Flows.ECHO)).fails(2, "not_found");
    remote("run", "ask", "--workspace", folder).fails(2, "invalid_use");
    remote("run", "ask", "--policy", file("policy.yaml", "{}")).fails(2, "invalid_use");
    assertThat(refunded).containsExactly("007");

    assertThat(remote("runs", "--limit", "1").at("more")).isEqualTo("true");
    assertThat(remote("cancel", "r2").exits(0).at("status")).isEqualTo("cancelled");
  }

  @Test
  void waits_are_answered_and_runs_derived() {
    remote("run", "refund & co", "--id", "r1", "--input", "order=lost").exits(3);
    remote("reconcile", "r1", "applied", "--result", "\"found\"").exits(0);
    assertThat(remote("resume", "r1").exits(0).at("outputs.receipt")).isEqualTo("found");
    assertThat(remote("fork", "r1", "--plan").exits(0).at("items.0.action")).isEqualTo("execute");
    remote("fork", "r1", "--id", "r2", "--input", "order=b", "--input", "euros=200").exits(3);
    remote("deny", "r2").exits(0);
    remote("resume", "r2").fails(4, "approval_denied");
    assertThat(
            remote("repair", "r2", "--flow", "refund & co", "--input", "euros=2")
                .exits(0)
                .at("outputs.receipt"))
        .isEqualTo("R-b");

    remote("run", "ask", "--id", "a").exits(3);
    remote("signal", "a", "--answer", "null").exits(0);
    assertThat(remote("resume", "a").exits(3).at("waiting.0.kind")).isEqualTo("budget");
    remote("raise", "a", "steps=2").exits(0);
    remote("resume", "a").exits(0);
  }

  @Test
  void the_guard_and_transcripts_work_through_the_host() throws IOException {
    Path policy = file("policy.yaml", "deny: ['tool:pay']");
    stdin = "{\"event\": \"call\", \"id\": \"1\", \"tool\": \"pay\"}\n{\"event\": \"done\"}\n";
    Path contract =
        file(
            "contract.yaml",
            "{objective: Test, completion_evidence: [{requirement: 'evidence:test'}]}");
    assertThat(
            remote("guard", "--id", "g", "--contract", contract, "--policy", policy)
                .exits(0)
                .out()
                .lines())
        .extracting(line -> Json.parse(line).asObject().get("decision").asText())
        .containsExactly("deny", "incomplete");
    remote("attest", "g", "test").exits(0);
    stdin = "{\"event\": \"done\"}";
    assertThat(remote("guard", "--id", "g").at("decision")).isEqualTo("complete");

    Path chats =
        file(
            "chats.jsonl",
            "[{\"role\": \"assistant\", \"tool_calls\": [{\"id\": \"1\", \"function\": {\"name\": \"pay\", \"arguments\": \"{}\"}}]}]");
    assertThat(remote("observe", chats, "--policy", policy).exits(0).at("deny")).isEqualTo("1");
    assertThat(remote("audit").exits(0).at("deny")).isEqualTo("2");
  }

  @Test
  void the_guard_tells_the_host_what_the_user_wrote() throws IOException {
    Path policy =
        file(
            "policy.yaml",
            "{trust: {payees: [user]}, deny: [{tool: pay, when: \"not trusted(input.to, 'payees')\"}]}");
    stdin =
        """
        {"event": "user", "text": "Pay Ana."}
        {"event": "call", "id": "1", "tool": "pay", "input": {"to": "Ana"}}
        {"event": "call", "id": "2", "tool": "pay", "input": {"to": "Bo"}}
        """;

    assertThat(remote("guard", "--policy", policy).exits(0).out().lines())
        .extracting(line -> Json.parse(line).asObject().get("decision").asText())
        .containsExactly("recorded", "allow", "deny");
  }

  @Test
  void what_keeps_a_command_from_the_host_is_named() {
    remote("runs", "--tenant", "acme").fails(2, "invalid_use");
    json("runs", "--url", "localhost:1").fails(2, "invalid_use");
    json("runs", "--url", server.uri() + "/elsewhere").fails(2, "not_found");
    env.put("WRIT_TOKEN", "vera's");
    remote("approve", "r1").fails(3, "forbidden");
    env.put("WRIT_TOKEN", "guess");
    remote("runs").fails(3, "unauthenticated");
    server.close();
    remote("runs").fails(5, "unavailable");
    env.remove("WRIT_TOKEN");
    assertThat(remote("runs").fails(2, "invalid_use").at("error.message")).contains("WRIT_TOKEN");
  }

  @Test
  void one_approval_sent_twice_never_approves_the_next_call() {
    Flow two =
        Flow.parse(
            """
    writ: 1
    name: two
    policy: {ask: ["tool:refund"]}
    steps:
      - {id: a, uses: refund, with: {order: small, euros: 150}}
      - {id: b, needs: [a], uses: refund, with: {order: large, euros: 9000}}
    """);
    String first = app.start(two, RunId.of("r1"), Map.of()).await().approvals().get(0).id();
    remote("approve", "r1").exits(0);
    String second = app.run(RunId.of("r1")).await().approvals().get(0).id();

    remote("approve", "r1").fails(3, "ambiguous_wait");
    remote("approve", first).exits(0);
    remote("deny", second, "--message", "Ask in the shop.").exits(0);

    assertThat(app.run(RunId.of("r1")).await().events())
        .anyMatch(event -> event.data().find("told").toString().contains("Ask in the shop."));
    assertThat(refunded).containsExactly("small");
  }
}
