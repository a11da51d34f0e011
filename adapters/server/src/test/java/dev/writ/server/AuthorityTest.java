package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunIndex;
import dev.writ.run.RunStatus;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Context, approvers, limits and pauses, as a script reaches them. */
class AuthorityTest {
  private final Shop shop = Shop.withSupervisors();

  @AfterEach
  void close() {
    shop.close();
  }

  private static JsonValue json(String text) {
    return Json.parse(text.replace('\'', '"'));
  }

  private static String having(String context) {
    return "/runs?context=" + URLEncoder.encode(context.replace('\'', '"'), StandardCharsets.UTF_8);
  }

  @Test
  void a_context_is_checked_shown_and_searched_within_the_tenant() {
    shop.goodwill("r1", "c1", 5);
    shop.goodwill("r2", "c2", 5);
    shop.operator
        .post("/runs", "{'flow': 'goodwill', 'inputs': {'euros': 5}}")
        .refused(400, "invalid_input");
    shop.operator
        .post(
            "/runs",
            "{'flow': 'goodwill', 'id': 'r1', 'inputs': {'euros': 5}, 'context': {'customer': 'c2'}}")
        .refused(409, "run_conflict");

    assertThat(shop.viewer.get("/runs/r1").ok().get("context"))
        .isEqualTo(json("{'customer': 'c1'}"));
    assertThat(shop.viewer.get("/flows/goodwill").ok().get("context"))
        .isEqualTo(json("{'customer': {'type': 'string'}}"));
    assertThat(shop.viewer.get(having("{'customer': 'c1'}")).each("runs", "run"))
        .containsExactly("r1");
    assertThat(
            shop.viewer
                .get("/runs?fingerprints=" + RunIndex.fingerprint("customer", "c2"))
                .each("runs", "run"))
        .containsExactly("r2");
    assertThat(shop.rival.get(having("{'customer': 'c1'}")).list("runs")).isEmpty();
    shop.viewer.get(having("customer=c1")).refused(400, "invalid_input");
    shop.viewer.get("/runs?fingerprints=c1").refused(400, "invalid_input");
  }

  @Test
  void an_observed_run_keeps_its_context_from_line_to_line() {
    shop.operator
        .post(
            "/observations",
            "{'id': 'o1', 'context': {'tier': 1}, 'policy': {'deny': [{'tool': 'pay', 'when': 'input.euros > context.tier'}]}}")
        .ok();
    String call = "{'event': 'call', 'id': '%s', 'tool': 'pay', 'input': {'euros': %1$s}}";
    assertThat(shop.operator.post("/runs/o1/guard", call.formatted(1)).text("decision"))
        .isEqualTo("allow");
    assertThat(shop.operator.post("/runs/o1/guard", call.formatted(2)).text("decision"))
        .isEqualTo("deny");
    assertThat(shop.operator.post("/runs/o1/finish", "{}").ok().get("context"))
        .isEqualTo(json("{'tier': 1}"));
  }

  @Test
  void names_and_roles_come_from_the_token_and_never_from_the_request() {
    int events = shop.goodwill("r1", "c1", 200).events().size();
    for (String verb : List.of("/runs/r1/approve", "/runs/r1/deny")) {
      shop.approver.post(verb, "{}").refused(403, "not_an_approver");
      shop.approver.post(verb, "{'roles': ['supervisor']}").refused(400, "invalid_input");
      shop.approver.post(verb + "?role=supervisor", "{}").refused(400, "invalid_input");
      shop.as("sam").post(verb, "{'actor': 'sue'}").refused(400, "invalid_input");
    }
    shop.as("sam").post("/runs/r1/approve", "{}").refused(403, "not_an_approver");
    shop.approver
        .post("/runs/r1/approve", "{'input': {'order': 'c1', 'euros': 1}}")
        .refused(403, "not_an_approver");
    assertThat(shop.settled("r1").events()).hasSize(events);

    shop.as("sue").post("/runs/r1/deny", "{}").ok();
    assertThat(shop.settled("r1").status()).isEqualTo(RunStatus.FAILED);
  }

  @Test
  void an_approval_stays_open_until_enough_different_people_have_given_it() {
    shop.goodwill("r1", "c1", 200);
    shop.as("sue").post("/runs/r1/approve", "{}").ok();
    JsonObject wait = shop.as("sue").post("/runs/r1/approve", "{}").list("waiting").get(0);

    assertThat(wait.get("approvedBy"))
        .isEqualTo(json("[{'name': 'sue', 'roles': ['supervisor']}]"));
    assertThat(wait.get("needed"))
        .isEqualTo(json("[{'people': 1, 'roles': ['supervisor'], 'notBy': ['sam']}]"));
    assertThat(shop.refunded).isEmpty();

    assertThat(shop.as("sid").post("/runs/r1/approve", "{}").list("waiting")).isEmpty();
    assertThat(shop.settled("r1").status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void other_arguments_are_checked_and_are_what_runs() {
    shop.goodwill("r1", "c1", 200);
    shop.as("sue").post("/runs/r1/approve", "{'input': null}").refused(400, "invalid_input");
    shop.as("sue").post("/runs/r1/approve", "{'input': {'order': 'other', 'euros': 50}}").ok();

    assertThat(shop.settled("r1").status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(shop.refunded).containsExactly("other");
    assertThat(shop.viewer.get("/runs/r1/effects").list("items"))
        .extracting(call -> call.get("amended").asBoolean())
        .containsExactly(false, true);
  }

  @Test
  void a_limit_is_read_for_the_callers_tenant_and_its_waits_stay_out_of_the_inbox() {
    IntStream.rangeClosed(1, 6).forEach(i -> shop.goodwill("r" + i, "c1", 90));
    String daily = "{'flow': 'goodwill', 'limit': 'daily', 'key': ['c1']}";

    assertThat(shop.viewer.post("/usage", daily).ok())
        .isEqualTo(json("{'limit': 'daily', 'max': 500, 'used': 450, 'left': 50, 'waiting': 90}"));
    assertThat(shop.rival.post("/usage", daily).ok().get("used").asLong()).isZero();
    assertThat(shop.viewer.get("/runs/r6?wait=5").each("waiting", "kind")).containsExactly("limit");
    assertThat(shop.viewer.get("/inbox").list("runs")).isEmpty();
    shop.viewer.post("/usage", daily.replace("daily", "weekly")).refused(404, "not_found");
    shop.viewer.post("/usage", daily.replace("'c1'", "null")).refused(400, "invalid_input");
    shop.viewer.post("/usage", "{'limit': 'daily'}").refused(400, "invalid_input");
  }

  @Test
  void a_pause_holds_only_its_own_tenants_calls_and_only_that_tenant_ends_it() {
    String rule = "{'rule': 'tool:refund', 'reason': 'The bank is down.'}";
    shop.operator.post("/pause", "{'rule': 'refund'}").refused(400, "invalid_policy");
    assertThat(shop.operator.post("/pause", rule).each("pauses", "actor")).containsExactly("otto");
    shop.goodwill("r1", "held", 5);
    shop.rival
        .post(
            "/runs",
            "{'flow': 'goodwill', 'id': 'r2', 'inputs': {'euros': 5}, 'context': {'customer': 'free'}}")
        .ok();

    assertThat(shop.rival.get("/runs/r2?wait=30").text("status")).isEqualTo("succeeded");
    assertThat(shop.rival.post("/unpause", rule).list("pauses")).isEmpty();
    assertThat(shop.viewer.get("/pauses").each("pauses", "reason"))
        .containsExactly("The bank is down.");
    assertThat(shop.viewer.get("/runs/r1").each("waiting", "kind")).containsExactly("pause");
    assertThat(shop.viewer.get("/inbox").list("runs")).isEmpty();

    assertThat(shop.operator.post("/unpause", rule).list("pauses")).isEmpty();
    assertThat(shop.viewer.get("/runs/r1?wait=30").text("status")).isEqualTo("succeeded");
    assertThat(shop.refunded).containsExactly("free", "held");
  }
}
