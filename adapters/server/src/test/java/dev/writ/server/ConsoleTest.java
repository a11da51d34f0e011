package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import java.io.File;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConsoleTest extends ConsoleCase {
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
        .contains("input.euros > 100", "250.000000000000000001", "LOST-1");
    browser.type("reason", "Seen the photo." + Browser.ENTER + Browser.TAB + Browser.ENTER);
    browser.find("//*[.='You approved it.']");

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
  void a_run_starts_with_a_context_and_shows_the_pause_that_holds_it() {
    shop.writ.pause("tool:refund", "otto", "The bank is down.");
    browser.signIn(shop, "sam");
    assertThat(browser.text("//p[code='tool:refund']")).contains("otto", "The bank is down.");
    browser.press("Start");
    browser.find("//a[@aria-current][.='goodwill']");
    browser.type("inputs.euros", "5");
    browser.type("context.customer", "c1");
    browser.type("run", "r1" + Browser.ENTER);
    assertThat(browser.text("//article[@data-kind='pause']"))
        .contains("waits for a pause to end", "The bank is down.");
    assertThat(browser.text("//section[h2='Context']")).contains("c1");
    shop.writ.unpause("tool:refund", "otto", "");
    awaitStatus("succeeded");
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
  void a_fork_is_previewed_linked_and_compared_side_by_side() {
    shop.refund("r1", "A-17", 20);
    browser.signIn(shop, "operator-token");
    go("runs/r1");
    browser.press("Fork");
    browser.type("inputs", "euros: 30");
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
    go("runs/boss/children");
    assertThat(browser.text("//tbody")).contains(child.value(), "waiting", "for signal");
  }

  @Test
  void a_compensations_graph_shows_its_finished_steps() {
    shop.refund("r1", "MUTE-1", 20);
    browser.signIn(shop, "operator-token");
    go("runs/r1");
    browser.press("Compensate");
    browser.click("//dialog//button[.='Compensate']");
    shown("//section[h2='Linked runs']", "A compensate of");
    awaitStatus("succeeded");
    assertThat(browser.count(".graph [data-state=succeeded]")).isPositive();
    assertThat(browser.count(".graph [data-state=pending]")).isZero();
  }

  @Test
  void runs_are_found_by_id_and_context_and_a_dry_run_is_marked() {
    shop.goodwill("ticket-1", "c1", 5);
    shop.goodwill("ticket-2", "c 2&", 5);
    shop.writ.start(RunRequest.of(Shop.PICKUP, RunId.of("trial")).mode(RunMode.DRY_RUN)).await();
    browser.signIn(shop, "viewer-token");
    browser.press("Runs");
    browser.find("//tr[.//a='trial']//*[@data-state='dry-run']");
    assertThat(browser.count("[data-state=dry-run]")).isOne();

    browser.type("id", " tick" + Browser.ENTER);
    browser.find("//tbody[count(tr)=2]");
    browser.type("value", "c 2&" + Browser.ENTER);
    browser.find("//tbody[count(tr)=1]");
    browser.reload();
    assertThat(browser.text("//tbody")).contains("ticket-2").doesNotContain("ticket-1");
    assertThat(browser.value("value")).isEqualTo("c 2&");
  }

  @Test
  void a_session_is_a_chat_that_takes_messages_and_approvals_across_a_changed_agent() {
    use(Shop.withSessions());
    Flow earlier = Shop.CLERK.instructions("Be brief.").flow().build();
    shop.writ.session(earlier, RunId.of("chat")).send("m1", Shop.MARKUP, "cleo").await();
    browser.signIn(shop, "operator-token");
    browser.press("Sessions");
    browser.press("chat");
    assertThat(browser.text("//*[@class='turn']")).contains("sent by cleo", "1: " + Shop.MARKUP);

    browser.type("text", "refund");
    browser.press("Send");
    browser.press("Approve");
    assertThat(shown("//*[@class='turn'][2]", "refunded")).contains("sent by otto");
    browser.press("Close the session");
    browser.click("//dialog//button[.='Close the session']");
    awaitStatus("closed");
    assertThat(shop.writ.session(RunId.of("chat")).turns()).hasSize(2);
  }
}
