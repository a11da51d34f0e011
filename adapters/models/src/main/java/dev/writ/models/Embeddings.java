package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.error.ErrorCode;
import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.EmbeddingTool;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** OpenAI's embeddings API as a tool. */
final class Embeddings implements Resolver<JsonValue> {
  private static final List<Setting> OPTIONS =
      List.of(
          Setting.choice("provider", "openai", "azure-openai"),
          Setting.whole("dimensions", 1, 65_536).sentAs("/dimensions"));

  private final Settings settings;
  private final Transport transport;

  private Embeddings(JsonObject values, Http http) {
    boolean azure = values.find("provider").equals(Optional.of(Json.from("azure-openai")));
    check(values, azure ? Endpoint.AZURE_SETTINGS : Endpoint.OPENAI_SETTINGS);
    settings = new Settings(values);
    Endpoint endpoint =
        azure ? Endpoint.azure(settings, "embeddings") : Endpoint.openAi(settings, "embeddings");
    transport = new Transport(http, endpoint, settings);
  }

  static Tool<JsonValue> tool(String name, JsonObject values, Http http) {
    Embeddings embeddings = new Embeddings(values, http);
    String model =
        embeddings.settings.model() + values.find("dimensions").map(n -> "/" + n).orElse("");
    Tool<JsonValue> tool =
        EmbeddingTool.of(name, model, embeddings::embed)
            .secrets(embeddings.transport.secrets().toArray(Secret[]::new))
            .resolver(embeddings);
    OptionalInt retries = embeddings.transport.maxRetries();
    return retries.isPresent() ? tool.maxDispatches(retries.getAsInt() + 1) : tool;
  }

  private static void check(JsonObject values, List<Setting> endpoint) {
    Map<String, Setting> known = new TreeMap<>();
    Stream.of(Transport.SETTINGS, OPTIONS, endpoint)
        .flatMap(List::stream)
        .forEach(setting -> known.put(setting.name(), setting));
    for (Map.Entry<String, JsonValue> given : values.members().entrySet()) {
      Setting setting = known.get(given.getKey());
      if (setting == null) {
        throw Settings.invalid(
            "Embeddings have no setting '%s'. They take %s."
                .formatted(given.getKey(), known.keySet()));
      } else if (!setting.accepts(given.getValue())) {
        throw Settings.invalid("'%s' must fit %s.".formatted(setting.name(), setting.schema()));
      }
    }
    if (values.find("model").isEmpty()) {
      throw Settings.invalid("Set 'model' to the id of an embedding model.");
    }
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    transport.authorise(authority);
    return input;
  }

  @Override
  public void preflight(JsonValue with, Authority authority) {
    transport.preflight(authority);
  }

  private List<List<BigDecimal>> embed(EmbeddingTool.Request asked, ToolCall call)
      throws IOException, InterruptedException {
    List<String> texts = asked.texts();
    ObjectNode request =
        settings.request(OPTIONS).put("model", settings.model()).put("encoding_format", "base64");
    request.set("input", Wire.of(Json.from(texts)));
    JsonNode reply = transport.post(request, call, ReplyBody::document);
    Wire.amount(reply.at("/usage/prompt_tokens"))
        .ifPresent(tokens -> asked.used(tokens.longValue()));
    SortedMap<Long, List<BigDecimal>> vectors = new TreeMap<>();
    for (JsonNode item : reply.path("data")) {
      vectors.put(Wire.count(item.path("index")), vector(item.path("embedding")));
    }
    if (vectors.size() != texts.size() || vectors.lastKey() != texts.size() - 1) {
      throw malformed("does not have one vector for each of the " + texts.size() + " texts");
    }
    long length =
        settings.whole("dimensions").orElse((long) vectors.values().iterator().next().size());
    if (vectors.values().stream().anyMatch(vector -> vector.isEmpty() || vector.size() != length)) {
      throw malformed("has a vector that is empty or does not have " + length + " dimensions");
    }
    return List.copyOf(vectors.values());
  }

  /** Some compatible servers send numbers whatever was asked for. */
  private List<BigDecimal> vector(JsonNode embedding) {
    try {
      if (embedding instanceof ArrayNode numbers) {
        return numbers
            .valueStream()
            .map(number -> Wire.number(number).orElseThrow(NumberFormatException::new))
            .toList();
      }
      FloatBuffer floats =
          ByteBuffer.wrap(Base64.getDecoder().decode(Wire.text(embedding)))
              .order(ByteOrder.LITTLE_ENDIAN)
              .asFloatBuffer();
      return IntStream.range(0, floats.limit())
          .mapToObj(i -> new BigDecimal(Float.toString(floats.get(i))))
          .toList();
    } catch (IllegalArgumentException notNumbers) {
      throw malformed("has a vector that is not made of finite numbers");
    }
  }

  private ToolException malformed(String what) {
    return ToolException.failed("The reply from " + transport.host() + " " + what + ".")
        .withCode(ErrorCode.PROVIDER_FAILED);
  }
}
