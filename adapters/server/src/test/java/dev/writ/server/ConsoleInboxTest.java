package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.run.Answer;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Deciding, alone and beside somebody else. */
class ConsoleInboxTest extends ConsoleCase {
  private static final String APPROVAL = "//article[@data-kind='approval']";
  private static final String STATUS = "//article//p[@role='status']";

  @Test
  void a_card_says_what_for_whom_why_and_what_is_left_and_two_people_decide_it_at_once()
      throws IOException {
    shop.goodwill("earlier", "c1", 90);
    shop.goodwill("r1", "c1", 200);
    try (Browser second = new Browser(downloads)) {
      browser.signIn(shop, "sue");
      second.signIn(shop, "sid");
      assertThat(browser.text(APPROVAL))
          .containsSubsequence(
              "Allow refund?",
              "euros",
              "200",
              "For whom",
              "customer",
              "c1",
              "A <b>large</b> refund.",
              "daily has 410 of 500 left for this customer in any day. This takes 200.",
              "2 people with the role supervisor, other than sam");
      second.type("reason", "Known customer.");

      browser.press("Approve");
      assertThat(browser.text(STATUS)).contains("still needs 1 person").doesNotContain("approved");
      browser.find(
          "//form[p='You have approved this. It needs somebody else now.']//button[.='Approve'][@disabled]");
      assertThat(shop.refunded).hasSize(1);

      second.find(APPROVAL + "//dd[.='sue (supervisor)']");
      second.press("Approve");
      second.find(STATUS + "[.='You approved it.']");
      assertThat(shown(APPROVAL + "[@data-closed]", "decided while you had it open"))
          .containsSubsequence(
              "One approval given by sue",
              "Approved by sid (supervisor)",
              "Reason: Known customer.");
      assertThat(second.complaints()).isEmpty();
    }
    assertThat(shop.settled("r1").status()).isEqualTo(RunStatus.SUCCEEDED);
    go("runs/r1/decisions");
    assertThat(shown("//article", "Approved by sid")).contains("200", "Known customer.");
    browser.click("//article//a[time]");
    browser.find("//main[not(.//*[@class='tabs']/a[@aria-current])]//article[2]");
  }

  /**
   * A tab that is out of view does not look for news, so the page stays as it is between two looks.
   */
  private static void freezePage() {
    browser.evaluate("Object.defineProperty(document, 'hidden', {value: true}) && 0");
  }

  @Test
  void an_answer_that_comes_second_says_that_it_changed_nothing_and_who_was_first() {
    String approval = shop.refund("r1", "A-17", 500).approvals().get(0).id();
    browser.signIn(shop, "operator-token");
    freezePage();
    shop.writ.approve(approval, "ben", "Seen it.").await();

    browser.type("reason", "Looks forged.");
    browser.press("Deny");
    assertThat(shown(APPROVAL, "changed nothing"))
        .contains("Approved by ben", "Seen it.", "not recorded: Looks forged.")
        .doesNotContain("You denied");
  }

  @Test
  void only_the_raise_that_changed_the_limit_is_called_one() {
    List.of("s1", "s2")
        .forEach(
            id ->
                shop.writ
                    .start(Shop.STOCKTAKE, RunId.of(id), Map.of("shelves", List.of(1, 2)))
                    .await());
    browser.signIn(shop, "operator-token");
    freezePage();
    shop.writ
        .raiseBudget(RunId.of("s1"), Budget.unlimited().limit(Budget.TOOL_CALLS, 2), "bea", "")
        .await();

    browser.type("limit", "2" + Browser.ENTER);
    assertThat(shown("//article[1]", "changed nothing"))
        .contains("Raised by bea")
        .doesNotContain("You raised");
    browser.type("limit", "2" + Browser.ENTER);
    assertThat(shown("//article[2]", "You raised the limit to 2.")).contains("Raised by otto");
    assertThat(shop.settled("s2").status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void an_old_approval_is_first_behind_any_number_of_sleepers_and_filters_have_an_address() {
    shop.goodwill("old", "c1", 200);
    Flow nap = Flow.parse("{writ: 1, name: nap, steps: [{id: a, uses: sleep, with: {for: 1h}}]}");
    IntStream.range(0, 300)
        .forEach(i -> shop.writ.start(nap, RunId.of("nap" + i), Map.of()).await());
    IntStream.range(0, 30)
        .forEach(i -> shop.writ.start(Shop.PICKUP, RunId.of("p" + i), Map.of()).await());
    browser.signIn(shop, "sue");
    browser.find("//p[.='31 runs need a person.']");
    assertThat(browser.text("//article[1]")).contains("Allow refund?");

    browser.press("Next");
    browser.find("//*[count(article)=6]");
    browser.type("role", "supervisor" + Browser.ENTER);
    browser.find("//p[.='1 run needs a person within this filter.']");
    go("inbox?kind=signal&flow=goodwill");
    shown("//p", "Nothing within this filter.");
  }

  @Test
  void an_inbox_that_cannot_be_read_does_not_look_empty() {
    browser.signIn(shop, "viewer-token");
    browser.find("//p[.='Nothing waits for a person.']");
    shop.server.close();
    shown("//*[@role='alert']", "could not be read");
    assertThat(browser.text("//main")).doesNotContain("Nothing waits");
  }

  @Test
  void a_reason_outlasts_news_and_a_reload_and_only_the_message_reaches_the_model() {
    shop.refund("r1", "A-17", 500);
    browser.signIn(shop, "approver-token");
    browser.type("reason", "Not sure" + Browser.ENTER);
    shop.refund("r2", "A-18", 500);
    browser.find(APPROVAL + "[2]");
    assertThat(browser.evaluate("document.activeElement.value").asText()).isEqualTo("Not sure");
    browser.reload();
    assertThat(browser.value("reason")).isEqualTo("Not sure");

    go("runs/r1");
    awaitStatus("waiting");
    browser.type("message", "Ask in the shop.");
    browser.press("Deny");
    awaitStatus("failed");
    assertThat(shop.settled("r1").answers()).extracting(Answer::reason).containsExactly("Not sure");
    assertThat(shop.settled("r1").events())
        .flatMap(event -> event.data().find("told").stream().toList())
        .singleElement()
        .asString()
        .contains("Ask in the shop.")
        .doesNotContain("Not sure");
    assertThat(shop.refunded).isEmpty();
  }

  @Test
  void a_card_that_somebody_else_answers_keeps_its_place() {
    Flow two =
        Flow.parse("{writ: 1, name: two, steps: [{id: a, uses: signal}, {id: b, uses: signal}]}");
    String first = shop.writ.start(two, RunId.of("r1"), Map.of()).await().waits().get(0).id();
    browser.signIn(shop, "operator-token");
    go("runs/r1");
    awaitStatus("waiting");
    String place = "document.querySelectorAll('article')[1].offsetTop";
    long before = browser.evaluate(place).asLong();

    shop.writ.signal(first, 1, "ben", "");

    assertThat(shown("//article[1][@data-closed]", "while you had it open"))
        .contains("Answered by ben");
    assertThat(browser.evaluate(place).asLong()).isEqualTo(before);
  }

  @Test
  void hidden_characters_show_in_arguments_origins_prompts_and_the_conversation() {
    shop.writ.start(Shop.TRACED, RunId.of("r1"), Map.of("order", "<b>\u202e2-B</b>")).await();
    Flow asks =
        Flow.parse(
            "{writ: 1, name: asks, inputs: {text: {}}, steps: [{id: a, uses: signal, with: {prompt: '${{ inputs.text }}'}}]}");
    String family = "\ud83d\udc68\u200d\ud83d\udc67";
    shop.writ
        .start(asks, RunId.of("r2"), Map.of("text", "Pay\u200b\udb40\udc41 " + family))
        .await();
    shop.refund("r3", "A\u2066-17", 500);
    browser.signIn(shop, "approver-token");

    assertThat(browser.text("//article[1]//*[@class='value'][span]"))
        .isEqualTo("<b>⟨U+202E⟩2-B</b>");
    assertThat(browser.text("//article[1]//*[@class='trace']"))
        .contains("not trusted", "inputs.order");
    assertThat(browser.text("//article[2]//*[@class='prose']"))
        .isEqualTo("Pay⟨U+200B⟩⟨U+E0041⟩ " + family);
    assertThat(browser.text("//article[3]//*[@class='talk']"))
        .contains("User", "Order A⟨U+2066⟩-17 arrived broken.");
    assertThat(browser.evaluate("document.body.textContent").asText())
        .doesNotContain("\u202e", "\u200b", "\u2066");
  }

  @Test
  void other_arguments_are_approved_by_keyboard_alone() {
    shop.refund("r1", "A-17", 500);
    browser.signIn(shop, "approver-token");

    browser.tabTo("//input[@name='amend']");
    browser.keys(" ");
    browser.tabTo("//*[@name='input.euros']");
    browser.keys("99,5");
    browser.tabTo("//button[.='Approve these arguments']");
    browser.keys(Browser.ENTER);

    assertThat(shown(APPROVAL, "You approved other arguments"))
        .contains("Approved with other arguments by ana");
    assertThat(browser.evaluate("document.activeElement.role").asText()).isEqualTo("status");
    assertThat(shop.settled("r1").effects())
        .filteredOn(Effect::amended)
        .singleElement()
        .extracting(Effect::input)
        .hasToString("{\"euros\":99.5,\"order\":\"A-17\"}");
  }

  @Test
  void a_long_argument_hides_no_other_and_nobody_is_offered_an_approval_that_would_not_count() {
    shop.goodwill("r1", "c1", 200);
    Flow mail =
        Flow.parse(
            "{writ: 1, name: m, inputs: {text: {}}, policy: {ask: [tool:refund]}, steps: [{id: a, uses: refund, with: {order: '${{ inputs.text }}', euros: 7}}]}");
    shop.writ.start(mail, RunId.of("r2"), Map.of("text", "x ".repeat(50_000))).await();
    browser.signIn(shop, "sam");

    browser.find(
        "//article[1]//form[contains(., 'You cannot approve this.')]//button[.='Approve'][@disabled]");
    assertThat(browser.text("//article[2]//dl[@class='values']"))
        .contains("euros", "7", "Show 98,500 more characters");
  }

  @Test
  void a_hosts_cookie_signs_in_keeps_a_mailed_address_and_never_answers_as_somebody_else() {
    use(
        new Shop(
            Store.inMemory(),
            server ->
                server
                    .signIn(URI.create("/login"))
                    .authenticator(
                        request ->
                            request.cookie("user").map(name -> Caller.of(name, Role.APPROVER)))));
    shop.refund("r1", "A-17", 500);
    String wait = shop.refund("r2", "A-18", 500).approvals().get(0).id();
    browser.open(shop.server.uri() + "/?page=/runs/r2/waits/" + wait);
    browser.find("//a[@href='/login']");
    try {
      browser.evaluate("document.cookie = 'user=ann'");
      browser.reload();
      assertThat(browser.text(APPROVAL)).contains("A-18");

      browser.evaluate("document.cookie = 'user=bob'");
      browser.press("Approve");
      browser.find("//header[contains(., 'bob')]");
      assertThat(shop.settled("r2").answers()).isEmpty();
      browser.press("Approve");
      shown(APPROVAL, "Approved by bob");
    } finally {
      browser.evaluate("document.cookie = 'user=; max-age=0'");
    }
  }
}
