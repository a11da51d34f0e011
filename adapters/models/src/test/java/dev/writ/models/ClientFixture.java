package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.Usage;
import dev.writ.models.Stub.Answer;
import dev.writ.policy.Secret;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;

/** For tests of one client against a stub, with no run around it. */
abstract class ClientFixture {
  static final Http HTTP = Http.create();
  static final ModelProvider CHAT = RemoteProvider.openAiChat(HTTP);
  static final ModelProvider RESPONSES = RemoteProvider.openAiResponses(HTTP);
  static final ModelProvider AZURE = RemoteProvider.azureOpenAi(HTTP);
  static final ModelProvider ANTHROPIC = RemoteProvider.anthropic(HTTP);
  static final ModelProvider GEMINI = RemoteProvider.gemini(HTTP);

  static final ModelRequest HELLO = ModelRequest.of(List.of(Message.user("Hello")), 2048);

  final Stub stub = new Stub();
  final DirectCall call = new DirectCall();

  @AfterEach
  void stopStub() {
    stub.close();
  }

  @AfterAll
  static void releaseHttp() {
    HTTP.release();
  }

  JsonObject settings(String more) {
    Map<String, JsonValue> all = new HashMap<>(Trees.object("{'model': 'm'}").members());
    all.put("baseUrl", Json.from(stub.url()));
    if (!more.contains("'token'")) {
      all.put("apiKey", Secret.env("KEY").toJson());
    }
    all.putAll(Trees.object("{" + more + "}").members());
    return JsonObject.of(all);
  }

  ModelClient client(ModelProvider provider, String more) {
    return provider.configure(settings(more));
  }

  ModelReply reply(ModelProvider provider, Answer answer) throws Exception {
    stub.answer(answer);
    return client(provider, "").complete(HELLO, call);
  }

  /** The body that a request has on the wire. */
  JsonNode sent(ModelProvider provider, String more, ModelRequest request) {
    int before = stub.requests.size();
    assertThatThrownBy(() -> client(provider, more).complete(request, call))
        .hasMessageContaining("no more answers");
    return stub.requests.get(before).json();
  }

  /** A request that answers every call of a message with "ok". */
  static ModelRequest after(Message message) {
    List<Message> messages = new ArrayList<>(List.of(Message.user("Hello"), message));
    message.calls().forEach(each -> messages.add(Message.result(each, "ok", false)));
    return ModelRequest.of(messages, 2048);
  }

  /** Input, output, cached, written to the cache, reasoning. */
  static List<Long> counts(ModelReply reply) {
    Usage usage = reply.usage().orElseThrow();
    return List.of(
        usage.input(), usage.output(), usage.cached(), usage.cacheWrites(), usage.reasoning());
  }
}
