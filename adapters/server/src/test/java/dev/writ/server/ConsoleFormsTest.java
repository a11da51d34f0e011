package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a form shows is what runs. */
class ConsoleFormsTest extends ConsoleCase {
  private static final Flow ORDER =
      Flow.parse(
          """
      writ: 1
      name: order
      inputs:
        name: {type: string}
        note: {type: string, default: urgent}
        tags: {type: array, items: {type: string}, default: [a, "b, c"]}
        kept: {type: array, items: {type: string}, default: [" x", "1"]}
        boxes: {type: integer, default: 3}
        prices: {type: array, items: {type: number}, default: []}
        lines:
          type: array
          default: []
          items: {$ref: "#/$defs/line"}
          $defs:
            line: {type: object, required: [sku], additionalProperties: false, properties: {sku: {type: string}, next: {$ref: "#/$defs/line"}}}
      steps: [{id: a, uses: value}]
      """);

  record Receipt(String id, BigDecimal fee, List<String> notes) {}

  private static JsonValue json(String text) {
    return Json.parse(text.replace('\'', '"'));
  }

  @Test
  void a_cleared_field_never_becomes_its_default_and_an_empty_required_one_stops_the_form() {
    use(new Shop(Store.inMemory(), server -> server.flows(ORDER)));
    browser.signIn(shop, "operator-token");
    go("start/order");
    List.of("note", "tags", "boxes").forEach(name -> browser.type("inputs." + name, ""));
    browser.type("inputs.name", " ");
    browser.type("run", "r1" + Browser.ENTER);
    shown("//*[@role='alert']", "name: This cannot be empty.");
    browser.keys("Zoë");
    browser.press("Start");
    shown("//*[@role='alert']", "boxes: This cannot be empty.");
    assertThat(shop.writ.list(RunQuery.all())).isEmpty();

    browser.keys("1 200");
    browser.type("inputs.prices", "1,5; 2.000,25");
    shown("//small", "Read as 2 items: 1.5 · 2000.25");
    browser.press("Add an item");
    browser.keys("T-1");
    browser.press("Start");
    awaitStatus("succeeded");
    assertThat(shop.settled("r1").inputs())
        .isEqualTo(
            json(
                "{'name': ' Zoë', 'note': '', 'tags': [], 'kept': [' x', '1'], 'boxes': 1200, 'prices': [1.5, 2000.25], 'lines': [{'sku': 'T-1'}]}"));
  }

  @Test
  void numbers_and_lists_are_read_as_people_write_them_or_the_cause_is_named() {
    go("");
    Map<String, String> cases = new LinkedHashMap<>();
    List.of("1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1’234.5", "+１２３４.５", " 01234.5 ")
        .forEach(text -> cases.put("readNumber('" + text + "')", "1234.5"));
    cases.put("readNumber('−.5')", "-0.5");
    cases.put("readNumber('0,125')", "0.125");
    cases.put("readNumber('1.500')", "1.500 could be 1500 or 1.500. Write 1500, or else 1.5000.");
    cases.put("readNumber('1.2340')", "1.2340");
    cases.put("readNumber('1,23,456')", "123456");
    cases.put("readNumber('12345678901234567890.10')", "12345678901234567890.10");
    cases.put("readNumber('1,234')", "1,234 could be 1234 or 1.234. Write 1234, or else 1.2340.");
    cases.put("readNumber('1,234', true)", "1234");
    cases.put("readNumber('1.000', true)", "1.000 could be 1000 or 1.000. Write 1000, or else 1.");
    cases.put("readNumber('1,5', true)", "1,5 is not a whole number.");
    List.of("€5", "1.2.3", "1 2", "12,34.5", "-")
        .forEach(
            text ->
                cases.put(
                    "readNumber('" + text + "')",
                    "“"
                        + text
                        + "” is not a number. Write its digits, as in 1250.75, with no unit or currency."));
    List.of("a, b c", "a;b c;", "a,\\n\\nb c\\n", "a\\tb c", "[\"a\", \"b c\"]")
        .forEach(
            text -> cases.put("readList('" + text + "', {type: 'string'})", "[\"a\",\"b c\"]"));
    cases.put("readList('\"Doe, Jo\", 7', {type: 'string'})", "[\"Doe, Jo\",\"7\"]");
    List.of("1,2,3", "1, 2, 3", "1 2 3")
        .forEach(text -> cases.put("readList('" + text + "', {type: 'number'})", "[1,2,3]"));
    cases.put(
        "readList('1,5', {type: 'number'})",
        "1,5 could be one number or 2. Put a semicolon after each number.");
    cases.put("readList('Email, fax', {enum: ['email']})", "“fax” is none of email.");
    cases.put("readMembers('a: 1\\na = 2', {})", "a is there twice.");

    cases.forEach(
        (call, expected) ->
            assertThat(
                    browser
                        .evaluate(
                            "import('./typed.js').then((typed) => JSON.stringify(typed."
                                + call
                                + ")).catch((error) => error.message)")
                        .asText())
                .as(call)
                .isEqualTo(expected));
  }

  @Test
  void a_signal_with_an_open_object_takes_named_values() {
    Flow asks =
        Flow.parse(
            "{writ: 1, name: asks, steps: [{id: a, uses: signal, output: {type: object}}], outputs: {a: '${{ steps.a.output }}'}}");
    shop.writ.start(asks, RunId.of("r1"), Map.of()).await();
    browser.signIn(shop, "approver-token");
    browser.type("answer", "call back");
    browser.press("Send the answer");
    shown("//*[@role='alert']", "has no name");

    browser.type("answer", "note: call at 9:30\nboxes: 2\nzip: 01234");
    browser.press("Send the answer");
    browser.find("//*[.='Your answer is recorded.']");
    assertThat(shop.settled("r1").outputs().get("a"))
        .isEqualTo(json("{'note': 'call at 9:30', 'boxes': 2, 'zip': '01234'}"));
  }

  @Test
  void a_doubt_is_reconciled_in_a_form_of_the_tools_result() {
    Tool<Shop.Order> pay =
        Tool.once(
                "pay",
                Shop.Order.class,
                in -> {
                  throw new IOException("No reply.");
                })
            .returns(Receipt.class)
            .description("Pays an order back.");
    use(Shop.withSupervisors(Store.inMemory(), host -> host.register(pay)));
    Flow pays =
        Flow.parse(
            "{writ: 1, name: pays, steps: [{id: a, uses: pay, with: {order: A}}], outputs: {a: '${{ steps.a.output }}'}}");
    shop.writ.start(pays, RunId.of("r1"), Map.of()).await();
    browser.signIn(shop, "approver-token");
    assertThat(browser.text("//article")).contains("Pays an order back.", "No reply.");

    browser.click("//input[@value='applied']");
    browser.type("result.id", "0042");
    browser.type("result.fee", "0,30");
    browser.type("result.notes", "[]");
    browser.press("Record the finding");

    assertThat(shown("//article", "Your finding is recorded."))
        .contains("Found to have happened by ana");
    assertThat(shop.settled("r1").outputs().get("a"))
        .isEqualTo(json("{'id': '0042', 'fee': 0.3, 'notes': []}"));
  }

  sealed interface Delivery {}

  record Post(String street) implements Delivery {}

  record Locker(int number) implements Delivery {}

  record Parcel(String order, Delivery delivery) {}

  @Test
  void a_java_step_is_started_from_the_fields_of_its_record_and_a_sealed_type_is_a_choice() {
    Step<Parcel> ship = Step.of("ship", Parcel.class, (parcel, context) -> parcel.toString());
    use(
        new Shop(
            Store.inMemory(),
            host -> host.register(ship),
            server -> server.flows(ship.flow().build())));
    browser.signIn(shop, "operator-token");
    go("start/ship");
    browser.type("inputs.input.order", "A-17" + Browser.ENTER);
    browser.tabTo("//select[@name='inputs.input.delivery']");
    browser.keys("number");
    browser.type("inputs.input.delivery.number", "12");
    browser.type("run", "r1" + Browser.ENTER);

    awaitStatus("succeeded");
    assertThat(shop.settled("r1").result(String.class))
        .isEqualTo(new Parcel("A-17", new Locker(12)).toString());
  }
}
