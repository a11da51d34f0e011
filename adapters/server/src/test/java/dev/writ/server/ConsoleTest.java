package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("interop")
class ConsoleTest {
  @TempDir static Path downloads;
  private static Browser browser;

  private final Shop shop = new Shop();

  @BeforeAll
  static void start() throws IOException {
    browser = new Browser(downloads);
  }

  @AfterAll
  static void stop() {
    browser.close();
  }

  @AfterEach
  void no_script_failed() {
    try (shop) {
      browser.open("about:blank");
      assertThat(browser.complaints()).isEmpty();
    }
  }

  private void go(String page) {
    browser.open(shop.server.uri() + "/#/" + page);
  }

  private static void awaitStatus(String status) {
    browser.find("//div[@class='title']//*[@data-state='" + status + "']");
  }

  @Test
  void an_operator_starts_a_run_approves_it_reconciles_a_doubt_and_sees_it_finish() {
    browser.signIn(shop, "operator-token");
    browser.press("Start");
    browser.press("refunds");
    browser.type("inputs.order", "LOST-1");
    browser.type("inputs.euros", "250.000000000000000001");
    browser.type("run", "r1" + Browser.ENTER);
    awaitStatus("waiting");

    browser.press("Inbox");
    browser.find("//h1[.='Inbox']");
    assertThat(browser.text("//article[@data-kind='approval']"))
        .contains(
            "input.euros > 100", "\"euros\": 250.000000000000000001", "\"order\": \"LOST-1\"");
    browser.type("reason", "Seen the photo." + Browser.ENTER + Browser.TAB + Browser.ENTER);
    browser.find("//*[.='Approved.']");

    browser.press("r1");
    assertThat(browser.text("//article[@data-kind='in_doubt']"))
        .contains("The bank closed the connection.", "At most once");
    browser.click("//input[@value='applied']");
    browser.type("result", "{\"id\": \"R-found\"}");
    browser.press("Record the finding");
    awaitStatus("succeeded");
    browser.find("//h2[.='Certifiable']");
    assertThat(browser.text("//section[h2='Outputs']")).contains("R-found");
    assertThat(
            browser
                .evaluate("document.querySelectorAll('.graph [data-state=succeeded]').length")
                .asLong())
        .isEqualTo(6);

    assertThat(shop.refunded).containsExactly("LOST-1");
    assertThat(shop.settled("r1").events())
        .filteredOn(event -> event.type().equals("approval.granted"))
        .singleElement()
        .satisfies(
            event -> assertThat(event.data().toString()).contains("otto", "Seen the photo."));
  }

  @Test
  void an_approval_that_needs_more_people_is_not_called_approved() {
    try (Shop own = Shop.withSupervisors()) {
      own.goodwill("r1", "c1", 200);
      browser.signIn(own, "sue");
      assertThat(browser.text("//article[@data-kind='approval']"))
          .contains("A <b>large</b> refund.", "2 people with the role supervisor, other than sam");
      browser.press("Approve");
      assertThat(browser.text("//p[@role='status']"))
          .contains("still needs 1 person")
          .doesNotContain("Approved");
      browser.press("r1");
      browser.find("//article[@data-kind='approval']//*[.='sue (supervisor)']");
      assertThat(own.refunded).isEmpty();
      browser.open("about:blank");
    }
  }

  @Test
  void an_approval_shows_the_origin_of_a_value_on_a_line_of_its_own_and_as_text() {
    shop.writ.start(Shop.TRACED, RunId.of("r1"), Map.of("order", "<b>B-2</b>")).await();
    browser.signIn(shop, "approver-token");

    assertThat(browser.text("//article[@data-kind='approval']//div[@class='prose']").lines())
        .containsExactly(
            "The order is unknown.",
            "input.order \"<b>B-2</b>\" is not in 'orders'. It first appears in inputs.order.");
  }

  @Test
  void a_run_starts_with_a_context_and_shows_the_pause_that_holds_it() {
    try (Shop own = Shop.withSupervisors()) {
      own.writ.pause("tool:refund", "otto", "The bank is down.");
      browser.signIn(own, "sam");
      assertThat(browser.text("//p[code='tool:refund']")).contains("otto", "The bank is down.");
      browser.press("Start");
      browser.find("//a[@aria-current][.='goodwill']");
      browser.type("inputs.euros", "5");
      browser.type("context.customer", "c1");
      browser.type("run", "r1" + Browser.ENTER);
      assertThat(browser.text("//article[@data-kind='pause']"))
          .contains("waits for a pause to end", "The bank is down.");
      assertThat(browser.text("//section[h2='Context']")).contains("c1");
      own.writ.unpause("tool:refund", "otto", "");
      awaitStatus("succeeded");
      browser.open("about:blank");
    }
  }

  @Test
  void markup_in_a_tools_result_stays_text_and_the_page_could_not_render_it_if_it_tried() {
    shop.refund("r1", "A-17", 20);
    browser.signIn(shop, "viewer-token");
    for (String tab : List.of("steps?step=order", "calls?step=order", "conversations")) {
      go("runs/r1/" + tab);
      browser.find("//a[@aria-current][contains(@href, '" + tab.substring(0, 5) + "')]");
      if (tab.contains("?")) {
        browser.click("//summary");
      }
      assertThat(browser.text("//pre[contains(., 'Fragile')]"))
          .contains("<img src=x onerror=", "<b id=injected>Fragile</b>");
      assertThat(browser.evaluate("document.querySelectorAll('img, #injected').length").asLong())
          .isZero();
    }
    assertThat(browser.complaints()).isEmpty();
    assertThat(
            browser
                .evaluate(
                    "(() => { try { document.body.innerHTML = '<b>'; return 'rendered'; } catch (e) { return e.name; } })()")
                .asText())
        .isEqualTo("TypeError");
    assertThat(browser.complaints()).singleElement().asString().contains("TrustedHTML");
  }

  @Test
  void enter_decides_nothing_hidden_characters_show_and_a_live_page_keeps_what_was_typed() {
    shop.refund("r1", "A-\u202e71", 500);
    browser.signIn(shop, "approver-token");
    go("runs/r1");
    awaitStatus("waiting");
    assertThat(browser.text("//article//pre")).contains("A-\\u202e71");
    browser.type("reason", "Not sure" + Browser.ENTER);

    shop.writ.raiseBudget(
        RunId.of("r1"), Budget.unlimited().limit(Budget.TOOL_CALLS, 77), "otto", "");
    browser.find("//span[contains(., ' of 77')]");
    assertThat(browser.evaluate("document.activeElement.value").asText()).isEqualTo("Not sure");
    browser.type("message", "Ask in the shop.");
    browser.press("Deny");
    awaitStatus("failed");
    assertThat(shop.settled("r1").events())
        .anyMatch(event -> event.data().find("told").toString().contains("Ask in the shop."));
    assertThat(shop.refunded).isEmpty();
  }

  @Test
  void a_wrong_token_is_told_so_and_a_viewer_is_offered_no_answer() {
    shop.refund("r1", "A-17", 500);
    go("");
    browser.type("token", "guess" + Browser.ENTER);
    assertThat(browser.text("//*[@role='alert']")).contains("not one that this host knows");
    browser.type("token", "viewer-token" + Browser.ENTER);
    assertThat(browser.text("//article"))
        .contains("needs the role approver")
        .doesNotContain("Approve");
    browser.press("Sign out");
    browser.find("//h1[.='Sign in']");
    assertThat(browser.evaluate("sessionStorage.length").asLong()).isZero();
  }

  @Test
  void the_inbox_takes_a_signal_and_a_higher_limit() {
    shop.writ.start(Shop.PICKUP, RunId.of("p"), Map.of()).await();
    shop.writ.start(Shop.STOCKTAKE, RunId.of("s"), Map.of("shelves", List.of(1, 2))).await();
    browser.signIn(shop, "operator-token");
    browser.type("answer", "Zoë");
    browser.press("Send the answer");
    browser.type("limit", "2" + Browser.ENTER);
    browser.find("//main[.//*[.='Sent.'] and .//*[.='Raised.']]");
    assertThat(shop.settled("p").outputs().get("who").asText()).isEqualTo("Zoë");
    assertThat(shop.settled("s").status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void a_card_that_somebody_else_answers_keeps_its_place_on_the_runs_page() {
    Flow two =
        Flow.parse("{writ: 1, name: two, steps: [{id: a, uses: signal}, {id: b, uses: signal}]}");
    String first = shop.writ.start(two, RunId.of("r1"), Map.of()).await().waits().get(0).id();
    browser.signIn(shop, "operator-token");
    browser.press("r1");
    awaitStatus("waiting");
    browser.find("//article[@data-kind='signal'][2]");

    shop.writ.signal(first, 1, "ben", "");

    browser.find("//article[@data-kind='signal'][1][@inert]");
    assertThat(browser.text("//article[@data-kind='signal'][2][not(@inert)]//code")).isEqualTo("b");
  }

  @Test
  void a_fork_is_previewed_linked_and_compared_side_by_side() {
    shop.refund("r1", "A-17", 20);
    browser.signIn(shop, "operator-token");
    go("runs/r1");
    browser.press("Fork");
    browser.type("inputs", "{\"euros\": 30}");
    browser.press("Fork");
    browser.find("//dialog//*[@role='alert'][contains(., 'press Fork again')]");
    assertThat(shop.refunded).hasSize(1);
    browser.press("Fork");
    assertThat(browser.text("//section[h2='Linked runs']")).contains("r1");
    awaitStatus("succeeded");

    browser.press("Verifications");
    assertThat(browser.text("//mark")).isEqualTo("arrive damaged are refunded in full");
    browser.press("Replay");
    browser.press("Compare");
    browser.find("//table[@class='diff']//tr[td[1]/del='30' and td[2]/ins='20']");
    browser.click("//button[@value='replay']");
    browser.find("//*[@data-state='acceptable']");
  }

  @Test
  void an_artifact_is_saved_and_not_shown() throws Exception {
    shop.refund("r1", "A-17", 20);
    browser.signIn(shop, "viewer-token");
    go("runs/r1");
    try (WatchService changes = downloads.getFileSystem().newWatchService()) {
      downloads.register(
          changes, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_MODIFY);
      browser.press("Download");
      File saved = downloads.resolve("letter _1_.html").toFile();
      while (saved.length() == 0) {
        var key = changes.take();
        key.pollEvents();
        key.reset();
      }
      assertThat(saved).hasContent(Shop.MARKUP);
    }
    assertThat(browser.evaluate("document.title").asText()).isEqualTo("r1 · Writ");
  }

  @Test
  void long_lists_come_a_page_at_a_time() {
    Flow.Builder chain = Flow.builder("chain").step("s0", "value", step -> {});
    IntStream.range(1, 500)
        .forEach(i -> chain.step("s" + i, "value", step -> step.needs("s" + (i - 1))));
    shop.writ.start(chain.build(), RunId.of("long"), Map.of()).await();
    IntStream.range(0, 50)
        .forEach(i -> shop.writ.start(Shop.PICKUP, RunId.of("a" + i), Map.of()).await());
    browser.signIn(shop, "viewer-token");

    browser.press("Runs");
    browser.press("Older");
    browser.press("long");
    browser.find("//*[.='1 to 48 of 500']");
    browser.press("Steps");
    browser.find("//*[.='1 to 100 of 500']");
    browser.press("Last");
    browser.find("//summary/code[.='s499']");
    assertThat(browser.evaluate("document.querySelectorAll('summary').length").asLong())
        .isEqualTo(100);
  }

  @Test
  void an_idle_session_says_so_and_a_parent_links_to_the_child_that_it_awaits() {
    shop.writ.session(Shop.DESK, RunId.of("chat")).send("m1", "Hello").await();
    RunId child =
        shop.writ.start(Shop.DELEGATING, RunId.of("boss"), Map.of()).await().children().get(0);
    browser.signIn(shop, "operator-token");

    go("runs/chat");
    awaitStatus("idle");
    assertThat(browser.text("//section[h2='Outputs']")).contains("1: Hello");

    go("runs/boss");
    assertThat(browser.text("//article[@data-kind='child']")).contains("waits for its child run");
    browser.click("//article[@data-kind='child']//a[.='" + child + "']");
    browser.find("//article[@data-kind='signal']");
    assertThat(browser.text("//section[h2='Linked runs']")).contains("A child of", "boss");
  }
}
