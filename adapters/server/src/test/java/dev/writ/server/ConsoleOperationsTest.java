package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Pause;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The pages of an operator. */
class ConsoleOperationsTest extends ConsoleCase {
  private final Depot depot = new Depot();

  @BeforeEach
  void open() {
    use(depot.open());
  }

  @Test
  void calls_are_paused_and_unpaused_by_keyboard_and_a_second_pause_names_the_first() {
    browser.signIn(shop, "operator-token");
    browser.tabTo("//a[.='Operations']");
    browser.keys(Browser.ENTER);
    browser.tabTo("//input[@name='rule']");
    browser.keys("tool:refund" + Browser.TAB + "The bank is down." + Browser.ENTER);
    browser.find("//*[.='You paused tool:refund.']");
    assertThat(browser.text("//tbody")).contains("otto", "The bank is down.");
    shop.writ.pause("tool:mail.send", "ben", "");
    browser.type("rule", "tool:mail.send" + Browser.ENTER);
    shown("//*[@role='status']", "changed nothing: tool:mail.send had been paused by ben");

    browser.tabTo("//button[@aria-label='Unpause tool:refund']");
    browser.keys(Browser.ENTER);
    browser.find("//dialog[@open]");
    browser.keys("It is back." + Browser.ENTER);
    browser.find("//*[.='You unpaused tool:refund.']");
    assertThat(shop.writ.pauses()).extracting(Pause::rule).containsExactly("tool:mail.send");
  }

  @Test
  void blocked_runs_are_resumed_together_and_one_that_backs_off_says_why_and_until_when() {
    List.of("box1", "box2", "busy").forEach(box -> Depot.ship(shop, box));
    browser.signIn(shop, "operator-token");
    go("runs/busy");
    assertThat(browser.text("//article")).contains("The carrier is busy.", "Until");
    assertThat(
            browser
                .evaluate("[...document.querySelectorAll('article time')].at(-1).dateTime")
                .asText())
        .isEqualTo(shop.settled("busy").waits().get(0).expires().orElseThrow().toString());

    go("operations/blocked");
    assertThat(shown("//main", "2 runs are blocked.")).contains("by host_failed");
    depot.broken.set(false);
    browser.press("Resume all");
    browser.press("Resume them");
    shown("//*[@role='status']", "You resumed 2 runs.");
    assertThat(Stream.of("box1", "box2").map(box -> shop.settled(box).status()))
        .containsOnly(RunStatus.SUCCEEDED);
  }

  @Test
  void a_restored_run_is_released() {
    shop.refund("r1", "A-17", 500);
    shop = depot.restore(shop);
    browser.signIn(shop, "operator-token");
    go("operations/restored");
    browser.press("Release");
    browser.press("Release the run");
    assertThat(shown("//main", "You released r1.")).contains("No run is held");
    assertThat(shop.settled("r1").isHeld()).isFalse();
  }

  @Test
  void limits_schedules_subscriptions_exposure_and_charts_show_their_figures()
      throws InterruptedException {
    shop.goodwill("r1", "c1", 90);
    shop.refund("r2", "MUTE-1", 5);
    shop.refund("r3", "A-17", 500);
    depot.mailFailed.await();
    browser.signIn(shop, "viewer-token");

    go("operations/limits");
    assertThat(browser.text("//article[@data-limit='refunds']")).contains("998 of 1,000 left");
    browser.type("key0", "c1" + Browser.ENTER);
    shown("//article[@data-limit='daily']", "410 of 500 left");
    browser.press("Schedules");
    assertThat(shown("//tbody", "new-year")).contains("0 3 1 1 *", "Europe/Berlin", "Not yet");
    browser.press("Subscriptions");
    assertThat(shown("//tbody", "mail")).contains("failing", "The mail server is down.");
    go("flows/refunds");
    assertThat(shown("//tr", "mail.send")).contains("unguarded", "input order");
    assertThat(shown("//tr", "A rule judges every call.")).contains("input.euros > 100");
    browser.press("Overview");
    assertThat(browser.text("//section[h2='Failures']")).contains("1 of 3 runs");
    assertThat(browser.text("//a[contains(@class, 'tile')]")).isEqualTo("1 need a person");
    browser.find("//section[h2='Spent: toolCalls']//*[local-name()='rect'][@height='80']");
  }

  @Test
  void no_page_is_wider_than_a_phone_and_every_control_has_a_name() {
    String lengthy = "x".repeat(100);
    shop.goodwill(lengthy, lengthy, 200);
    shop.refund("r1", "LOST-" + lengthy, 5);
    Depot.ship(shop, "box");
    shop.writ.pause("tool:" + lengthy, "otto", lengthy);
    shop.writ.session(Shop.DESK, RunId.of("chat")).send("m1", lengthy).await();
    browser.signIn(shop, "sam");
    browser.width(360);
    try {
      for (String page :
          List.of(
              "overview",
              "inbox",
              "runs",
              "runs/" + lengthy,
              "runs/r1/timeline",
              "sessions",
              "sessions/chat",
              "flows/refunds",
              "start/refunds",
              "operations",
              "operations/limits",
              "operations/schedules",
              "operations/subscriptions",
              "operations/blocked",
              "operations/restored")) {
        go(page);
        browser.reload();
        assertThat(browser.text("//main[@aria-busy='false']//h1"))
            .as(page)
            .isNotEqualTo("This cannot be shown");
        assertThat(browser.evaluate("document.documentElement.scrollWidth").asLong())
            .as(page)
            .isLessThanOrEqualTo(360);
        assertThat(
                browser
                    .evaluate(
                        "[...document.querySelectorAll('input:not([type=hidden]), select, textarea')].filter((each) => !each.labels.length).length")
                    .asLong())
            .as(page)
            .isZero();
      }
    } finally {
      browser.width(1280);
    }
  }
}
