package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The routes that look across a tenant's runs. Each stays within the caller's tenant. */
class OperatingTest {
  private final Depot depot = new Depot();
  private Shop shop = depot.open();

  @AfterEach
  void close() {
    shop.close();
  }

  private static long total(Client client, String path) {
    return client.get(path).ok().get("total").asLong();
  }

  @Test
  void the_inbox_counts_filters_and_pages_through_waits_and_then_blocked_runs() {
    Depot.ship(shop, "box1");
    Depot.ship(shop, "box2");
    Depot.ship(shop, "busy");
    shop.goodwill("a", "c1", 200);
    shop.refund("b", "A-17", 500);
    shop.writ.start(Shop.PICKUP, RunId.of("c"), Map.of()).await();

    for (int limit = 1; limit <= 5; limit++) {
      List<String> all = new ArrayList<>();
      for (String after = ""; after != null; ) {
        Client.Reply page = shop.viewer.get("/inbox?limit=" + limit + after);
        assertThat(page.ok().get("total").asLong()).isEqualTo(5);
        all.addAll(page.each("runs", "run"));
        after = page.ok().find("next").map(next -> "&after=" + next.asText()).orElse(null);
      }
      assertThat(all)
          .startsWith("a", "b", "c")
          .containsExactlyInAnyOrder("a", "b", "c", "box1", "box2");
    }
    assertThat(shop.viewer.get("/inbox?role=supervisor").each("runs", "run")).containsExactly("a");
    assertThat(shop.viewer.get("/inbox?flow=refunds").each("runs", "run")).containsExactly("b");
    assertThat(total(shop.viewer, "/inbox?kind=signal,blocked")).isEqualTo(3);
    assertThat(total(shop.rival, "/inbox")).isZero();
    shop.viewer.get("/inbox?kind=timer").refused(400, "invalid_input");
  }

  @Test
  void an_answer_says_whether_it_changed_anything_and_the_wait_says_who_gave_it() {
    String wait = shop.goodwill("r1", "c1", 200).approvals().get(0).id();
    assertThat(
            Stream.of("sue", "sue", "sid", "sid")
                .map(
                    person ->
                        shop.as(person)
                            .post("/runs/r1/approve", "{'reason': 'By " + person + "'}")
                            .ok()
                            .get("changed")
                            .asBoolean()))
        .containsExactly(true, false, true, false);

    Client.Reply closed = shop.viewer.get("/runs/r1/waits/" + wait);
    assertThat(closed.ok().find("wait")).isEmpty();
    assertThat(closed.each("answers", "outcome")).containsExactly("endorsed", "approved");
    assertThat(closed.each("answers", "reason")).containsExactly("By sue", "By sid");
    shop.viewer.get("/runs/r1/waits/r1:none").refused(404, "not_found");
  }

  @Test
  void blocked_runs_are_resumed_a_page_at_a_time() {
    IntStream.range(0, 101).forEach(i -> Depot.ship(shop, "box" + i));
    depot.broken.set(false);
    assertThat(shop.rival.post("/resume", "{}").list("runs")).isEmpty();
    assertThat(shop.operator.post("/resume", "{'blockedBy': 'secret_missing'}").list("runs"))
        .isEmpty();

    Client.Reply first = shop.operator.post("/resume", "{'blockedBy': 'host_failed'}");
    assertThat(first.list("runs")).hasSize(100);
    assertThat(
            shop.operator.post("/resume", "{'after': '" + first.text("next") + "'}").list("runs"))
        .hasSize(1);
    assertThat(IntStream.range(0, 101).mapToObj(i -> shop.settled("box" + i).status()))
        .containsOnly(RunStatus.SUCCEEDED);
  }

  @Test
  void restored_runs_are_listed_until_they_are_released() {
    shop.refund("open", "A-17", 500);
    shop.refund("done", "A-18", 5);
    shop = depot.restore(shop);

    assertThat(shop.viewer.get("/runs?only=restored").each("runs", "run")).containsExactly("open");
    assertThat(total(shop.rival, "/runs?only=restored&count=true")).isZero();
    assertThat(shop.operator.post("/runs/open/release", "{}").ok().get("changed").asBoolean())
        .isTrue();
    assertThat(shop.operator.post("/runs/open/release", "{}").ok().get("changed").asBoolean())
        .isFalse();
    assertThat(shop.viewer.get("/runs/open/overview").ok().get("held").asBoolean()).isFalse();
    assertThat(total(shop.viewer, "/runs?only=restored&count=true")).isZero();
  }

  @Test
  void limits_schedules_and_subscriptions_show_only_the_callers_tenant()
      throws InterruptedException {
    shop.refund("paid", "A-17", 5);
    shop.refund("asks", "A-18", 500);
    depot.mailFailed.await();

    assertThat(shop.viewer.get("/limits").each("limits", "limit"))
        .containsExactly("refunds", "daily");
    assertThat(shop.viewer.get("/limits").list("limits").get(0).get("used").asLong()).isOne();
    assertThat(shop.rival.get("/limits").list("limits").get(0).get("used").asLong()).isZero();
    assertThat(shop.viewer.post("/usage", "{'limit': 'refunds'}").ok().get("left").asLong())
        .isEqualTo(999);
    assertThat(shop.viewer.get("/schedules").each("schedules", "name")).containsExactly("new-year");
    assertThat(shop.viewer.get("/subscriptions").list("subscriptions").get(0).members())
        .containsEntry("owed", Json.from(1))
        .containsKey("failure");
    assertThat(shop.rival.get("/subscriptions").list("subscriptions").get(0).members())
        .containsEntry("owed", Json.from(0))
        .doesNotContainKey("failure");
  }

  @Test
  void statistics_add_up_real_runs_and_count_what_a_retry_reuses_once() {
    Run failed = shop.refund("r1", "MUTE-1", 5);
    Run retried = shop.writ.derive(Derivation.retry(failed.id()), "otto", "").await();
    Run approved =
        shop.writ
            .approve(shop.refund("r2", "A-17", 500).approvals().get(0).id(), "ana", "")
            .await();
    shop.writ.start(RunRequest.of(Shop.PICKUP, RunId.of("trial")).mode(RunMode.DRY_RUN)).await();

    List<JsonObject> days = shop.viewer.get("/statistics?days=2&zone=Asia/Tokyo").list("days");
    assertThat(
            Stream.of("runs", "failed", "answered")
                .map(name -> days.stream().mapToLong(day -> day.get(name).asLong()).sum()))
        .containsExactly(3L, 2L, 1L);
    assertThat(
            days.stream()
                .flatMap(day -> day.get("spent").asObject().find("modelCalls").stream())
                .mapToLong(JsonValue::asLong)
                .sum())
        .isEqualTo(
            failed.spent().get("modelCalls").add(approved.spent().get("modelCalls")).longValue());
    assertThat(retried.steps()).anyMatch(StepRun::reused);
    assertThat(shop.rival.get("/statistics").list("days"))
        .hasSize(14)
        .allMatch(day -> day.get("runs").asLong() == 0);
    shop.viewer.get("/statistics?zone=Berlin").refused(400, "invalid_input");
  }
}
