package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.server.WritServer;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Approvers, limits and pauses, on a store and through a running host. */
class AuthorityTest extends CliTest {
  private Path notes;

  @BeforeEach
  void writeTheFlow() throws IOException {
    notes = flow(Flows.NOTES);
  }

  private Outcome note(String id, String text) {
    return json("run", notes, "--id", id, "--context", "customer=c1", "--input", "text=" + text);
  }

  @Test
  void a_call_waits_for_two_supervisors_other_than_whoever_ran_the_command() {
    assertThat(note("r1", "large").exits(3).at("waiting.0.needed.0.notBy.0"))
        .isEqualTo(Host.user());
    json("approve", "r1", "--role", "supervisor").fails(3, "not_an_approver");
    json("approve", "r1", "--actor", "ana").fails(3, "not_an_approver");
    json("deny", "r1", "--actor", "ana", "--role", "clerk").fails(3, "not_an_approver");

    assertThat(
            text("approve", "r1", "--actor", "ana", "--role", "clerk", "--role", "supervisor")
                .exits(0)
                .out())
        .containsIgnoringWhitespaces("Run r1 of notes: waiting")
        .containsIgnoringWhitespaces("Why A large note.")
        .containsIgnoringWhitespaces("Agreed so far ana (clerk, supervisor)")
        .containsIgnoringWhitespaces(
            "Still needs 1 person with the role supervisor, other than " + Host.user())
        .contains("--role ROLE")
        .doesNotContainIgnoringCase("approved");
    assertThat(json("resume", "r1").exits(3).at("waiting.0.approvedBy.0.name")).isEqualTo("ana");

    json("approve", "r1", "--actor", "bo", "--role", "supervisor").exits(0);
    json("resume", "r1").exits(0);
    assertThat(folder.resolve("c1.txt")).hasContent("large");
  }

  @Test
  void a_run_can_name_its_starter_who_may_still_deny() {
    json(
            "run",
            notes,
            "--id",
            "r1",
            "--context",
            "customer=c1",
            "--input",
            "text=large",
            "--actor",
            "ana")
        .exits(3);
    json("approve", "r1", "--actor", "ana", "--role", "supervisor").fails(3, "not_an_approver");
    json("deny", "r1", "--actor", "ana", "--role", "supervisor").exits(0);
    json("resume", "r1").fails(4, "approval_denied");
  }

  @Test
  void other_arguments_are_what_runs() {
    note("r1", "large").exits(3);
    Function<String, Outcome> approve =
        input -> json("approve", "r1", "--actor", "ana", "--role", "supervisor", "--input", input);
    approve.apply("{").fails(2, "invalid_json");
    approve.apply("{\"path\": 1}").fails(2, "invalid_input");
    approve.apply("{\"path\": \"c1.txt\", \"text\": \"modest\"}").exits(0);
    json("resume", "r1").exits(0);

    assertThat(folder.resolve("c1.txt")).hasContent("modest");
    assertThat(text("show", "r1").out()).contains("approval_amended", "done (amended)");
    assertThat(json("show", "r1").at("effects.1.amended")).isEqualTo("true");
  }

  @Test
  void a_limit_says_what_is_used_and_left_and_a_run_why_it_waits() {
    note("r1", "a").exits(0);
    assertThat(text("usage", "notes", "c1", "--flow", notes).exits(0).out())
        .isEqualToIgnoringWhitespace("Limit notes for c1 max 2 used 1 left 1 waiting 0");
    note("r2", "b").exits(0);
    assertThat(note("r3", "c").exits(3).at("waiting.0.kind")).isEqualTo("limit");

    assertThat(text("show", "r3").out()).contains("waits for room in a limit", "Room expected");
    assertThat(json("usage", "notes", "c1", "--flow", notes).json())
        .hasToString("{\"left\":0,\"limit\":\"notes\",\"max\":2,\"used\":2,\"waiting\":1}");
    assertThat(json("usage", "notes", "c2", "--flow", notes).at("used")).isEqualTo("0");
    json("usage", "notes", "--flow", notes).fails(2, "invalid_input");
    json("usage", "nodes", "c1", "--flow", notes).fails(2, "not_found");
    json("usage", "notes", "c1").fails(2, "invalid_use");
  }

  @Test
  void a_pause_holds_calls_until_exactly_its_rule_is_unpaused() {
    note("r1", "before").exits(0);
    json("pause", "files.write").fails(2, "invalid_policy");
    json("pause", "tool:files.*", "--actor", "ana", "--reason", "Disk\n\u001b[2Jfull").exits(0);
    assertThat(note("r2", "after").exits(3).at("waiting.0.kind")).isEqualTo("pause");

    assertThat(text("pauses").exits(0).out())
        .contains("tool:files.*", "ana")
        .hasLineCount(2)
        .doesNotContain("\u001b");
    assertThat(text("show", "r2").out())
        .contains("waits for a pause to end", "writ pauses")
        .doesNotContain("\u001b");
    assertThat(json("pauses", "--tenant", "other").at("pauses")).isEqualTo("[]");
    assertThat(text("unpause", "tool:files.write").exits(0).out())
        .contains("was not paused", "tool:files.*");
    json("resume", "r2").exits(3);
    assertThat(folder.resolve("c1.txt")).hasContent("before");

    assertThat(text("unpause", "tool:files.*").exits(0).out())
        .contains("is unpaused", "Nothing is paused.");
    json("resume", "r2").exits(0);
    assertThat(folder.resolve("c1.txt")).hasContent("after");
  }

  private static Writ application() {
    return Writ.builder().store(Store.inMemory()).register(Host.TOOLS).build();
  }

  /** Commands then have Otto's token. */
  private WritServer serve(Writ app) {
    env.put("WRIT_TOKEN", "otto's");
    return WritServer.builder(app)
        .port(0)
        .flows(Flow.read(notes))
        .token("otto's", Caller.of("otto", Role.OPERATOR))
        .token("ana's", Caller.of("ana", Role.APPROVER).withApproverRoles(List.of("supervisor")))
        .start();
  }

  @Test
  void all_of_it_works_through_a_host_which_takes_roles_from_the_token_alone() throws IOException {
    try (Writ app = application();
        WritServer server = serve(app)) {
      String url = "--url=" + server.uri();
      assertThat(
              json(
                      "run",
                      "notes",
                      url,
                      "--id",
                      "r1",
                      "--input",
                      "text=large",
                      "--context",
                      "customer=a,b",
                      "--context",
                      "tier=3")
                  .exits(3)
                  .at("context"))
          .isEqualTo("{\"customer\":\"a,b\",\"tier\":3}");
      assertThat(
              json("runs", url, "--context", "customer=a,b", "--context", "tier=3")
                  .at("runs.0.run"))
          .isEqualTo("r1");
      assertThat(json("runs", url, "--context", "customer=a").at("runs")).isEqualTo("[]");
      assertThat(text("show", "r1", url).out())
          .contains("other than otto")
          .doesNotContain("--role");
      for (String verb : List.of("approve", "deny")) {
        assertThat(
                json(verb, "r1", url, "--role", "supervisor")
                    .fails(2, "invalid_use")
                    .at("error.message"))
            .contains("--role", "token");
        json(verb, "r1", url).fails(3, "not_an_approver");
      }
      assertThat(json("pause", "tool:files.write", url).exits(0).at("pauses.0.actor"))
          .isEqualTo("otto");

      env.put("WRIT_TOKEN", "ana's");
      json("approve", "r1", url, "--input", "{\"path\": \"x.txt\", \"text\": \"modest\"}").exits(0);
      json("unpause", "tool:files.write", url).fails(3, "forbidden");
      assertThat(json("pauses", url).at("pauses.0.rule")).isEqualTo("tool:files.write");

      env.put("WRIT_TOKEN", "otto's");
      assertThat(json("resume", "r1", url).exits(3).at("waiting.0.kind")).isEqualTo("pause");
      json("unpause", "tool:files.write", url).exits(0);
      json("resume", "r1", url).exits(0);
      assertThat(folder.resolve("x.txt")).hasContent("modest");
      assertThat(json("usage", "notes", "a,b", "--flow", "notes", url).exits(0).at("used"))
          .isEqualTo("1");
      Path policy = file("policy.json", Host.plan(Flow.read(notes)).policy().toJson().toString());
      assertThat(json("usage", "notes", "a,b", "--policy", policy, url).exits(0).at("left"))
          .isEqualTo("1");
    }
  }

  @Test
  void a_hosts_guard_judges_by_the_context() throws IOException {
    try (Writ app = application();
        WritServer server = serve(app)) {
      String url = "--url=" + server.uri();
      stdin = "{\"event\":\"call\",\"id\":\"1\",\"tool\":\"pay\"}";
      Path rules = file("rules.yaml", "deny: [{tool: pay, when: \"context.plan == 'free'\"}]");
      assertThat(
              json("guard", url, "--policy", rules, "--context", "plan=paid")
                  .exits(0)
                  .at("decision"))
          .isEqualTo("allow");
    }
  }
}
