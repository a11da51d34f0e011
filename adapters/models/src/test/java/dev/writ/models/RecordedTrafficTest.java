package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelReply.Stop;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real providers' replies, which are not part of this repository. */
@EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
class RecordedTrafficTest extends ClientFixture {
  private static final int SEEDS = 5;

  /** By the start of a file's name. Every other reply is complete. */
  private static final Map<String, Stop> STOPS =
      Map.of(
          "4cc50a61", Stop.TRUNCATED,
          "173417d5", Stop.REFUSED,
          "incomplete_partial_json", Stop.TRUNCATED,
          "stream-a-refusal", Stop.REFUSED,
          "test_google_model_max_tokens", Stop.TRUNCATED,
          "test_google_model_safety", Stop.REFUSED);

  static List<Path> files(Predicate<String> folder) throws IOException {
    try (Stream<Path> all = Files.walk(Recording.corpus("provider-traffic"))) {
      return all.filter(Files::isRegularFile)
          .filter(file -> folder.test(file.getParent().getFileName().toString()))
          .sorted()
          .toList();
    }
  }

  static List<Path> conversations() throws IOException {
    return files(
        folder -> !Set.of("provider-traffic", "licenses", "openai-embeddings").contains(folder));
  }

  @Test
  void no_recording_is_left_out() throws IOException {
    Path root = Recording.corpus("provider-traffic");
    List<Path> listed =
        Files.readAllLines(root.resolve("SOURCES.md")).stream()
            .filter(line -> line.matches("\\| \\S+/\\S+ \\| \\d+ \\|.*"))
            .map(line -> root.resolve(line.split(" ")[1]))
            .toList();

    assertThat(Stream.concat(conversations().stream(), EmbeddingsTest.recordings().stream()))
        .hasSize(40)
        .containsExactlyInAnyOrderElementsOf(listed);
  }

  @ParameterizedTest
  @MethodSource("conversations")
  void a_recording_is_read_rightly_wherever_it_is_split_and_is_carried_back(Path file)
      throws Exception {
    List<Recording> exchanges = Recording.read(file);
    assertThat(exchanges).isNotEmpty();
    for (int seed = 0; seed < SEEDS; seed++) {
      stub.seed(seed);
      List<Message> said = new ArrayList<>();
      for (Recording exchange : exchanges) {
        stub.answer(exchange.answer());
        call.progress.clear();
        ModelClient client = client(file, exchange);
        if (exchange.documents().stream().anyMatch(document -> document.hasNonNull("error"))) {
          assertFails(client, exchange);
          continue;
        }
        List<JsonNode> history = history(exchange.request());
        ModelReply reply = client.complete(said.isEmpty() ? HELLO : followUp(history, said), call);
        assertRead(reply, exchange, file.getFileName() + " with seed " + seed);
        if (!said.isEmpty()) {
          assertCarried(history, history(stub.last().json()));
        }
        said.add(withIds(reply.message()));
      }
    }
  }

  private ModelClient client(Path file, Recording exchange) {
    String stream = "'stream': " + exchange.isStream();
    return switch (file.getParent().getFileName().toString()) {
      case "openai-responses" -> client(RESPONSES, stream);
      case "openai-chat", "openai-compatible" -> client(CHAT, stream);
      case "azure" ->
          client(
              AZURE,
              stream + (exchange.documents().get(0).has("choices") ? ", 'api': 'chat'" : ""));
      case "anthropic" -> client(ANTHROPIC, stream);
      case "gemini" -> client(GEMINI, stream);
      default -> throw new AssertionError("No provider reads " + file);
    };
  }

  private void assertFails(ModelClient client, Recording exchange) {
    JsonNode error =
        exchange.documents().stream()
            .filter(each -> each.hasNonNull("error"))
            .findFirst()
            .orElseThrow();
    int before = stub.requests.size();
    var failure =
        assertThatThrownBy(() -> client.complete(HELLO, call))
            .hasMessageContaining(error.at("/error/message").asText());
    boolean spent = error.at("/error/code").asText().equals("insufficient_quota");
    if (exchange.isStream() && !spent) {
      failure.isInstanceOf(IOException.class);
    } else {
      failure.isInstanceOfSatisfying(
          ToolException.class,
          known -> {
            assertThat(known.mayHaveChanged()).isFalse();
            assertThat(known.code())
                .isEqualTo(
                    exchange.answer().status() == 429 || spent
                        ? ErrorCode.PROVIDER_UNAVAILABLE
                        : ErrorCode.PROVIDER_FAILED);
          });
    }
    assertThat(stub.requests).hasSize(before + 1);
  }

  private void assertRead(ModelReply reply, Recording exchange, String name) {
    PlainReading expected = new PlainReading(exchange.documents());
    Stop stop =
        STOPS.keySet().stream()
            .filter(name::startsWith)
            .findAny()
            .map(STOPS::get)
            .orElse(Stop.COMPLETE);

    assertThat(reply.stop()).as(name).isEqualTo(stop);
    assertThat(reply.message().text()).as(name).isEqualTo(expected.text.toString());
    assertThat(reply.message().calls().stream().map(RecordedTrafficTest::comparable))
        .as(name)
        .isEqualTo(expected.calls.stream().map(RecordedTrafficTest::comparable).toList());
    assertThat(counts(reply)).as(name).isEqualTo(expected.usage()).first().isNotEqualTo(0L);
    assertThat(String.join("", call.progress))
        .as(name)
        .isEqualTo(exchange.isStream() ? expected.text.toString() : "");
    if (stop == Stop.COMPLETE) {
      assertThat(expected.text.length() + expected.calls.size()).as(name).isPositive();
    }
  }

  private static List<Object> comparable(RequestedCall call) {
    String text = call.arguments().isEmpty() ? "{}" : call.arguments();
    return List.of(call.id(), call.name(), text.endsWith("}") ? Trees.read(text) : text);
  }

  /** Does what the agent loop does for a provider that gives no ids. */
  private static Message withIds(Message message) {
    List<RequestedCall> calls = new ArrayList<>();
    for (RequestedCall each : message.calls()) {
      calls.add(
          each.id().isEmpty()
              ? new RequestedCall("c" + calls.size(), each.name(), each.arguments())
              : each);
    }
    JsonValue renamed = Message.assistant("", calls).toJson().find("calls").orElse(null);
    return Message.fromJson(message.toJson().with("calls", renamed));
  }

  /** The conversation in a request, without the calls that the recording client made up. */
  private static List<JsonNode> history(JsonNode request) {
    return Stream.of("messages", "input", "contents")
        .flatMap(name -> request.path(name).valueStream())
        .filter(item -> !item.path("call_id").asText().startsWith("auto_load"))
        .toList();
  }

  /** The recorded prompts and results, around what our client made of the recorded replies. */
  private static ModelRequest followUp(List<JsonNode> history, List<Message> said) {
    List<Message> messages = new ArrayList<>();
    Iterator<Message> replies = said.iterator();
    Iterator<RequestedCall> open = Collections.emptyIterator();
    boolean inReply = false;
    for (JsonNode item : history) {
      boolean fromModel = isFromModel(item);
      if (fromModel && !inReply) {
        Message reply = replies.next();
        messages.add(reply);
        open = reply.calls().iterator();
      } else if (!fromModel && !open.hasNext()) {
        messages.add(Message.user(texts(item).get(0)));
      } else if (!fromModel) {
        for (String result : texts(item)) {
          messages.add(Message.result(open.next(), result, false));
        }
      }
      inReply = fromModel;
    }
    return ModelRequest.of(messages, 4096);
  }

  private static boolean isFromModel(JsonNode item) {
    return item.path("role").asText().matches("assistant|model")
        || item.path("type").asText().matches("reasoning|function_call");
  }

  /** The prompt or the results in an item, however a client wrapped them. */
  private static List<String> texts(JsonNode item) {
    List<String> texts = new ArrayList<>();
    item.forEach(child -> texts.addAll(texts(child)));
    Stream.of("text", "content", "output", "return_value")
        .map(item::path)
        .filter(JsonNode::isValueNode)
        .forEach(value -> texts.add(value.asText()));
    return texts;
  }

  private static void assertCarried(List<JsonNode> recorded, List<JsonNode> sent) {
    assertThat(sent).hasSameSizeAs(recorded);
    for (int i = 0; i < recorded.size(); i++) {
      if (isFromModel(recorded.get(i))) {
        assertWithin(asReceived(recorded.get(i).deepCopy()), sent.get(i));
      } else {
        assertThat(texts(sent.get(i))).isEqualTo(texts(recorded.get(i)));
        for (String name : List.of("role", "call_id", "tool_call_id", "tool_use_id", "name")) {
          assertThat(sent.get(i).findValuesAsText(name))
              .isEqualTo(recorded.get(i).findValuesAsText(name));
        }
      }
    }
  }

  /** The recording client gave Gemini's calls ids, and re-encoded signatures as URL-safe Base64. */
  private static JsonNode asReceived(JsonNode item) {
    item.findValues("functionCall").forEach(call -> ((ObjectNode) call).remove("id"));
    for (JsonNode part : item.findParents("thoughtSignature")) {
      ((ObjectNode) part)
          .put(
              "thoughtSignature",
              part.path("thoughtSignature").asText().replace('-', '+').replace('_', '/'));
    }
    return item;
  }

  /** We send back every member, and the recording client sent only those that it knew. */
  private static void assertWithin(JsonNode recorded, JsonNode sent) {
    if (recorded.isObject()) {
      assertThat(sent.isObject()).isTrue();
      recorded.forEachEntry((name, value) -> assertWithin(value, sent.path(name)));
    } else if (recorded.isArray()) {
      assertThat(sent).hasSameSizeAs(recorded);
      IntStream.range(0, recorded.size()).forEach(i -> assertWithin(recorded.get(i), sent.get(i)));
    } else if (recorded.isTextual()) {
      // The recorder straightened the quotation marks in requests.
      assertThat(sent.asText().replaceAll("[‘’]", "'").replaceAll("[“”]", "\""))
          .isEqualTo(recorded.asText());
    } else {
      assertThat(sent).isEqualTo(recorded);
    }
  }
}
