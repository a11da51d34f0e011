package dev.writ.model;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.internal.EmbeddingHandler;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An embedding model as a {@code read} tool, from {@code {texts: [...]}}, at most 2,048, to {@code
 * {vectors: [[...]]}}. It reserves a token for each byte, of {@code tokens} and {@code
 * inputTokens}, and their {@code money} if the host has {@link Prices} for the model.
 */
public final class EmbeddingTool {
  private static final Map<String, BigDecimal> TOKENS =
      Map.of(Budget.TOKENS, BigDecimal.ONE, Budget.INPUT_TOKENS, BigDecimal.ONE);

  private static final String INPUT =
      """
      {"type": "object", "required": ["texts"], "additionalProperties": false,
       "properties": {"texts": {"type": "array", "minItems": 1, "maxItems": 2048,
                                "items": {"type": "string", "minLength": 1}}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "required": ["vectors"], "additionalProperties": false,
       "properties": {"vectors": {"type": "array",
                                  "items": {"type": "array", "items": {"type": "number"}}}}}
      """;

  /** What reaches the model. Thread-safe. */
  @FunctionalInterface
  public interface Client {
    /** Returns a vector for each text, in order. It throws as a tool does. */
    List<? extends List<? extends Number>> embed(Request request, ToolCall call) throws Exception;
  }

  /** What a {@link Client} is asked. */
  public sealed interface Request permits Asked {
    /** The texts, with U+FFFD for any half of a surrogate pair. There is at least one. */
    List<String> texts();

    /**
     * Charges the tokens that the provider reported. Without them, the reservation is charged as an
     * estimate.
     */
    void used(long tokens);
  }

  private record Asked(
      List<String> texts, ToolCall call, Map<String, BigDecimal> rates, AtomicBoolean reported)
      implements Request {
    @Override
    public void used(long tokens) {
      if (tokens > 0) {
        reported.set(true);
        rates.forEach(
            (counter, rate) -> call.charge(counter, rate.multiply(BigDecimal.valueOf(tokens))));
      }
    }
  }

  /** The rates say how much of each counter one token spends. */
  private record Handler(String version, Client client, Map<String, BigDecimal> rates)
      implements EmbeddingHandler {
    @Override
    public JsonValue handle(JsonValue input, ToolCall call) throws Exception {
      return embed(client, rates, input, call);
    }

    @Override
    public BigDecimal mostTokens(JsonValue input) {
      return EmbeddingTool.mostTokens(input);
    }

    @Override
    public EmbeddingHandler charging(BigDecimal perToken) {
      Map<String, BigDecimal> priced = new HashMap<>(rates);
      priced.put(Budget.MONEY, perToken);
      return new Handler(version, client, Map.copyOf(priced));
    }
  }

  private EmbeddingTool() {}

  /**
   * The tool.
   *
   * @param model its id, with a slash and the vectors' length if that can be chosen. It is the
   *     tool's version, since a run must not mix vectors that cannot be compared.
   */
  public static Tool<JsonValue> of(String name, String model, Client client) {
    Tool<JsonValue> tool =
        Tool.of(name, EffectKind.READ, Json.parse(INPUT), new Handler(model, client, TOKENS))
            .description("Turns texts into embedding vectors, in the same order.")
            .returns(Json.parse(OUTPUT))
            .version(model);
    for (String counter : TOKENS.keySet()) {
      tool = tool.spends(counter, EmbeddingTool::mostTokens);
    }
    return tool;
  }

  /** No token is shorter than a byte. */
  private static BigDecimal mostTokens(JsonValue input) {
    return BigDecimal.valueOf(input.asObject().get("texts").byteSize());
  }

  private static JsonValue embed(
      Client client, Map<String, BigDecimal> rates, JsonValue input, ToolCall call)
      throws Exception {
    List<String> texts =
        input.asObject().get("texts").asList().stream()
            .map(text -> PortableRequests.wellFormed(text.asText()))
            .toList();
    AtomicBoolean reported = new AtomicBoolean();
    List<? extends List<? extends Number>> vectors =
        client.embed(new Asked(texts, call, rates, reported), call);
    if (!reported.get()) {
      rates.forEach((counter, rate) -> call.estimate(counter, rate.multiply(mostTokens(input))));
    }
    if (vectors.size() != texts.size()
        || vectors.stream()
            .anyMatch(vector -> vector.isEmpty() || vector.size() != vectors.get(0).size())) {
      throw malformed(
          "does not have a vector of the same length for each of the " + texts.size() + " texts");
    }
    try {
      return Json.object()
          .with(
              "vectors",
              vectors.stream()
                  .map(vector -> vector.stream().map(n -> new BigDecimal(n.toString())).toList())
                  .toList());
    } catch (NumberFormatException notFinite) {
      throw malformed("has a vector that is not made of finite numbers");
    }
  }

  private static ToolException malformed(String what) {
    return ToolException.failed("The embedding model's reply " + what + ".")
        .withCode(ErrorCode.PROVIDER_FAILED);
  }
}
