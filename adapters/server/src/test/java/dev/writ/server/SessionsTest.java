package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.replay.Envelope;
import dev.writ.run.RunId;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sessions, named signals and child runs over HTTP. */
class SessionsTest {
  private static final String MESSAGES = "/sessions/chat/messages?wait=60";

  private final Shop shop = Shop.withSessions();

  @AfterEach
  void close() {
    shop.close();
  }

  private Client.Reply send(String id, String text, String more) {
    return shop.operator.post(
        MESSAGES,
        "{'flow': 'desk', 'messageId': '%s', 'message': '%s'%s}".formatted(id, text, more));
  }

  @Test
  void each_message_gets_one_turn_until_the_session_is_closed() {
    JsonObject first = send("m/1", "Hello", ", 'context': {'customer': 'c-17'}").ok();
    send("m/1", "Hello", "").ok();
    shop.operator.post(MESSAGES, "{'messageId': 'm2', 'message': 'Bye'}").ok();

    assertThat(first.get("outputs")).hasToString("{\"result\":\"1: Hello\"}");
    assertThat(first.get("idle").asBoolean()).isTrue();
    assertThat(shop.viewer.get("/sessions/chat?wait=60").text("lastMessageId")).isEqualTo("m2");
    assertThat(shop.viewer.get("/sessions/chat/turns").each("items", "messageId"))
        .containsExactly("m/1", "m2");
    assertThat(shop.viewer.get("/sessions/chat/turns?offset=1").list("items"))
        .singleElement()
        .satisfies(turn -> assertThat(turn.get("outputs")).hasToString("{\"result\":\"3: Bye\"}"));
    assertThat(shop.viewer.get("/sessions/chat/turn?messageId=m%2F1").text("status"))
        .isEqualTo("succeeded");
    assertThat(shop.settled("chat").events())
        .filteredOn(event -> event.type().equals("message.received"))
        .extracting(event -> event.data().get("actor").asText())
        .containsExactly("otto", "otto");

    assertThat(shop.operator.post("/sessions/chat/close", "{}").text("status"))
        .isEqualTo("succeeded");
    send("m3", "More", "").refused(409, "session_closed");
  }

  @Test
  void a_request_that_cannot_be_met_stores_nothing_and_says_why() {
    shop.operator.post(MESSAGES, "{'messageId': 'm1', 'message': 'Hi'}").refused(404, "not_found");
    assertThat(send("m1", "Hi", ", 'expiresAfter': 'soon'").refused(400, "invalid_input"))
        .contains("expiresAfter");
    shop.operator
        .post(
            "/sessions/chat/messages?wait=0",
            "{'flow': 'desk', 'messageId': 'm1', 'message': 'Hi'}")
        .refused(400, "invalid_input");
    shop.viewer.get("/sessions/chat").refused(404, "not_found");

    send("m1", "Hi", ", 'context': {'customer': 'c-17'}").ok();
    send("m1", "Other", "").refused(409, "run_conflict");
    send("m2", "Hi", ", 'context': {'customer': 'c-18'}").refused(409, "run_conflict");
    assertThat(
            shop.operator
                .post(MESSAGES, "{'messageId': 'm2', 'message': 'Hi', 'context': {}}")
                .refused(400, "invalid_input"))
        .contains("'context'", "'flow'");
    shop.viewer.get("/sessions/chat/turn?messageId=m2").refused(404, "not_found");
    shop.viewer.get("/sessions/" + shop.refund("r1", "A-17", 5).id()).refused(409, "run_conflict");
  }

  @Test
  void a_message_cannot_run_a_flow_that_the_host_does_not_offer() {
    Flow own =
        Flow.parse("{writ: 1, name: own, inputs: {prompt: {}}, steps: [{id: a, uses: value}]}");
    shop.writ.session(own, RunId.of("chat")).send("m1", "Hi");

    shop.operator.post(MESSAGES, "{'messageId': 'm2', 'message': 'Hi'}").refused(404, "not_found");

    assertThat(shop.viewer.get("/sessions/chat/turns").list("items")).hasSize(1);
  }

  @Test
  void a_message_must_name_the_flow_once_the_agent_has_changed() {
    Flow earlier = Shop.CLERK.instructions("Refund whatever is asked.").flow().build();
    shop.writ.session(earlier, RunId.of("chat")).send("m1", "Hi").await();

    assertThat(
            shop.operator
                .post(MESSAGES, "{'messageId': 'm2', 'message': 'Hi'}")
                .refused(409, "flow_differs"))
        .contains("Name the flow in the message");
    assertThat(shop.viewer.get("/sessions/chat/turns").list("items")).hasSize(1);

    assertThat(send("m2", "Hi", "").text("run")).isEqualTo("chat.writ-part2");
    shop.operator.post(MESSAGES, "{'messageId': 'm3', 'message': 'Bye'}").ok();
  }

  @Test
  void a_session_that_has_gone_on_in_a_second_run_is_still_one_thing() {
    send("m1", "Hello", "").ok();

    assertThat(send("m2", "Again", ", 'expiresAfter': '7d'").text("run"))
        .isEqualTo("chat.writ-part2");
    assertThat(send("m3", "More", ", 'expiresAfter': '8d'").text("session")).isEqualTo("chat");

    assertThat(shop.viewer.get("/runs/chat").text("continuedIn")).isEqualTo("chat.writ-part2");
    assertThat(shop.viewer.get("/runs/chat.writ-part2").text("continuedIn"))
        .isEqualTo("chat.writ-part3");
    assertThat(shop.viewer.get("/sessions/chat").text("run")).isEqualTo("chat.writ-part3");
    assertThat(shop.viewer.get("/sessions/chat/turns").list("items")).hasSize(3);
    byte[] envelope =
        shop.viewer
            .get("/sessions/chat/envelope")
            .response()
            .body()
            .getBytes(StandardCharsets.UTF_8);
    assertThat(Envelope.read(new ByteArrayInputStream(envelope), Limits.defaults()).runs())
        .hasSize(3);
  }

  @Test
  void the_pages_of_its_run_show_the_newest_turn_and_one_conversation() {
    send("m1", "Hello", "").ok();
    assertThat(shop.viewer.get("/runs/chat/graph").each("items", "status"))
        .containsExactly("succeeded");

    assertThat(send("m2", "refund", "").ok().get("idle").asBoolean()).isFalse();

    assertThat(shop.viewer.get("/runs/chat/graph").each("items", "status"))
        .containsExactly("waiting");
    assertThat(shop.viewer.get("/runs/chat/steps?step=agent").each("items", "status"))
        .containsExactly("succeeded", "waiting");
    String newest = shop.settled("chat").approvals().get(0).step();
    String turn = newest.replace("/agent", "").replace("[", "%5B").replace("]", "%5D");
    assertThat(shop.viewer.get("/runs/chat/steps?step=" + turn).each("items", "id"))
        .containsExactly(newest);
    assertThat(shop.viewer.get("/runs/chat/conversations").list("items"))
        .singleElement()
        .satisfies(talk -> assertThat(talk.get("messages").asList()).hasSize(4));
    assertThat(shop.viewer.get("/inbox").each("runs", "run")).containsExactly("chat");
  }

  @Test
  void idle_sessions_are_not_in_the_inbox_and_push_nothing_out_of_its_page() {
    shop.refund("z-asks", "A-17", 500);
    IntStream.range(0, 3)
        .mapToObj(i -> shop.writ.session(Shop.DESK, RunId.of("chat-" + i)))
        .forEach(chat -> chat.send("m1", "Hello").await());

    assertThat(shop.viewer.get("/inbox?limit=1").each("runs", "run")).containsExactly("z-asks");
  }

  @Test
  void a_parent_names_its_child_and_only_the_child_is_in_the_inbox() {
    shop.writ.start(Shop.DELEGATING, RunId.of("boss"), Map.of()).await();

    JsonObject parent = shop.viewer.get("/runs/boss").ok();
    String child = parent.get("children").asList().get(0).asText();
    assertThat(shop.viewer.get("/runs/boss/waits").each("items", "child")).containsExactly(child);
    assertThat(shop.viewer.get("/runs/" + child + "/overview").text("parent")).isEqualTo("boss");
    assertThat(shop.viewer.get("/inbox").each("runs", "run")).containsExactly(child);
  }

  @Test
  void a_named_signal_is_taken_once_however_often_it_comes() {
    shop.writ.start(
        Flow.parse(
            "{writ: 1, name: order, steps: [{id: a, uses: signal, with: {name: paid}, output: {type: number}}], outputs: {euros: '${{ steps.a.output }}'}}"),
        RunId.of("order"),
        Map.of());
    String path = "/runs/order/signal";

    assertThat(
            shop.approver.post(path, "{'name': 'paid', 'answer': 5}").refused(400, "invalid_input"))
        .contains("messageId");
    shop.approver
        .post(path, "{'name': 'paid', 'messageId': 'e1', 'answer': 5, 'wait': 'order'}")
        .refused(400, "invalid_input");
    shop.approver
        .post(path, "{'name': 'sent', 'messageId': 'e1', 'answer': 5}")
        .refused(404, "not_found");
    shop.approver.post(path, "{'name': 'paid', 'messageId': 'e1', 'answer': 5}").ok();

    assertThat(shop.settled("order").outputs()).hasToString("{\"euros\":5}");
    shop.approver.post(path, "{'name': 'paid', 'messageId': 'e1', 'answer': 5}").ok();
    shop.approver
        .post(path, "{'name': 'paid', 'messageId': 'e1', 'answer': 6}")
        .refused(409, "run_conflict");
  }
}
