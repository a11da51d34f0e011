package dev.writ.core.agent;

import dev.writ.core.document.Names;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.PriceList;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.Usage;
import dev.writ.policy.Authority;
import dev.writ.run.Effect;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A model as a tool: it reserves tokens and money, calls the client, and settles by what came back.
 *
 * @param insteadOf the id of the model that the run began with, if this one stands in for it
 */
public record ModelTool(
    ModelClient client, PriceList.@Nullable Price price, @Nullable String insteadOf)
    implements Resolver<JsonValue> {
  /** In a request, why a fallback was given a turn that is already counted. */
  static final String TAKES_OVER = "takesOverBecause";

  static final String COMPLETE = "complete";

  /** In a reply, the id of the model that the run began with and could not have. */
  private static final String INSTEAD_OF = "insteadOf";

  /** English runs at about four bytes to a token, so this errs on the high side. */
  private static final int BYTES_PER_TOKEN = 3;

  static Tool<JsonValue> of(ModelValue model, Catalog catalog) {
    return of(model, catalog, null);
  }

  static Tool<JsonValue> of(ModelValue model, Catalog catalog, @Nullable String insteadOf) {
    ModelClient client = model.client();
    PriceList.Price price = PriceList.find(catalog, client.model()).orElse(null);
    ModelTool code = new ModelTool(client, price, insteadOf);
    Tool<JsonValue> tool =
        ToolValue.builtIn(
                model.toolName(),
                model.doubts() ? EffectKind.ONCE : EffectKind.READ,
                client.model(),
                Schemas.REQUEST,
                Schemas.REPLY,
                code::complete)
            .timeout(model.limit())
            .resolver(code)
            .secrets(with -> client.secrets())
            .simulate(ModelTool::simulate)
            .spends(
                Budget.TURNS,
                request ->
                    takesOver(request) || ModelRequest.fromJson(request).isCompaction()
                        ? BigDecimal.ZERO
                        : BigDecimal.ONE)
            .spends(Budget.INPUT_TOKENS, request -> BigDecimal.valueOf(tokensIn(request)))
            .spends(Budget.OUTPUT_TOKENS, request -> BigDecimal.valueOf(limitOf(request)))
            .spends(
                Budget.TOKENS, request -> BigDecimal.valueOf(tokensIn(request) + limitOf(request)));
    tool = model.maxDispatches().map(tool::maxDispatches).orElse(tool);
    return price == null
        ? tool
        : tool.spends(Budget.MONEY, request -> price.atMost(tokensIn(request), limitOf(request)));
  }

  /** An estimate. A message's raw form repeats its text, so only the larger of the two counts. */
  static long tokensIn(JsonValue request) {
    long bytes = request.byteSize();
    long files = 0;
    for (JsonValue message : request.asObject().get("messages").asList()) {
      files += Attachments.tokensIn(message);
      JsonValue raw = message.asObject().members().get("raw");
      bytes -= raw == null ? 0 : Math.min(raw.byteSize(), message.byteSize() - raw.byteSize());
    }
    return bytes / BYTES_PER_TOKEN + 1 + files;
  }

  private static boolean takesOver(JsonValue request) {
    return request.asObject().find(TAKES_OVER).isPresent();
  }

  private static long limitOf(JsonValue request) {
    return request.asObject().get("maxOutputTokens").asLong();
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    try {
      client.authorise(authority);
    } catch (WritException e) {
      if (insteadOf == null) {
        throw e;
      }
      throw new WritException(
          ErrorCode.TOOL_CHANGED,
          "The run began with the model %s, and its grants do not cover %s, which has taken its place. Register the earlier model with Component.previous, or cancel the run."
              .formatted(insteadOf, client.model()),
          e);
    }
    return input;
  }

  @Override
  public void preflight(JsonValue with, Authority authority) throws Exception {
    client.authorise(authority);
    client.preflight(authority);
  }

  private JsonObject complete(JsonValue input, ToolCall call) throws Exception {
    ModelRequest request = Attachments.load(ModelRequest.fromJson(input), call);
    ModelReply reply;
    try {
      reply = client.complete(request, call);
    } catch (ToolException e) {
      throw e.retryAfter().isPresent() ? e.withCode(ErrorCode.PROVIDER_UNAVAILABLE) : e;
    } catch (RuntimeException e) {
      // The request may have been processed and billed, so this is a lost reply like any other.
      IOException lost =
          Thrown.isOutage(e)
              ? new IOException(e.getMessage())
              : new ProtocolException(e.getMessage());
      lost.initCause(e);
      throw lost;
    }
    Message message = withIds(reply.message(), request.messages().size());
    long written =
        message.text().length()
            + message.calls().stream().mapToLong(asked -> asked.arguments().length() + 1L).sum();
    // Some servers report zeros where they do not count.
    Optional<Usage> reported =
        reply.usage().filter(usage -> usage.input() > 0 && (usage.output() > 0 || written == 0));
    long guessed = Math.min(request.maxOutputTokens(), written / BYTES_PER_TOKEN + 1);
    Usage usage = reported.orElseGet(() -> Usage.of(tokensIn(input), guessed));
    // At some providers the limit does not cover reasoning, so the two together can pass it.
    boolean atLimit =
        reported.isPresent()
            && (usage.output() == request.maxOutputTokens()
                || usage.output() - usage.reasoning() >= request.maxOutputTokens())
            && reply.stop() == ModelReply.Stop.COMPLETE;
    String detail = atLimit ? "it used every output token" : reply.detail();
    return Json.object()
        .with("model", client.model())
        .with("provider", client.provider().orElse(null))
        .with(INSTEAD_OF, insteadOf)
        .with("message", message.toJson())
        .with("stop", Names.word(atLimit ? ModelReply.Stop.TRUNCATED : reply.stop()))
        .with("detail", detail.isEmpty() ? null : detail)
        .with("usage", charge(call, usage, reported.isEmpty(), reply.usage().flatMap(Usage::cost)));
  }

  private JsonObject charge(ToolCall call, Usage usage, boolean guess, Optional<BigDecimal> cost) {
    Map<String, Long> tokens = new HashMap<>();
    tokens.put("cachedTokens", usage.cached());
    tokens.put("cacheWriteTokens", usage.cacheWrites());
    tokens.put("reasoningTokens", usage.reasoning());
    tokens.values().removeIf(count -> count == 0);
    tokens.put(Budget.INPUT_TOKENS, usage.input());
    tokens.put(Budget.OUTPUT_TOKENS, usage.output());
    tokens.put(Budget.TOKENS, usage.input() + usage.output());
    BiConsumer<String, BigDecimal> charge = guess ? call::estimate : call::charge;
    tokens.forEach((counter, count) -> charge.accept(counter, BigDecimal.valueOf(count)));
    JsonObject shown = Json.from(tokens).asObject().with("estimated", guess ? true : null);
    if (cost.isPresent()) {
      call.charge(Budget.MONEY, cost.get());
      return shown.with(Budget.MONEY, cost.get());
    } else if (price != null) {
      charge.accept(Budget.MONEY, price.of(usage));
      return shown.with(Budget.MONEY, price.of(usage)).with("prices", price.version());
    }
    return shown;
  }

  /**
   * Results are paired with calls by id, so an id that is missing or taken gets one from its
   * position.
   */
  private static Message withIds(Message message, int position) {
    Set<String> taken = new HashSet<>();
    List<RequestedCall> calls = new ArrayList<>();
    for (RequestedCall call : message.calls()) {
      String id = call.id();
      for (int n = calls.size(); id.isBlank() || !taken.add(id); n++) {
        id = "call_" + position + "_" + n;
      }
      calls.add(new RequestedCall(id, call.name(), call.arguments()));
    }
    JsonValue renamed = Message.assistant("", calls).toJson().members().get("calls");
    return Message.fromJson(message.toJson().with("calls", renamed));
  }

  private static JsonObject simulate(JsonValue input) {
    String text =
        ModelRequest.fromJson(input)
            .output()
            .map(schema -> Samples.of(Schema.trusted(schema)).toString())
            .orElse("simulated");
    return Json.object()
        .with("message", Message.assistant(text, List.of()).toJson())
        .with("stop", COMPLETE);
  }

  /** The messages of a request and its reply, if that reply was a whole answer. */
  public static Optional<JsonArray> conversation(JsonValue request, JsonValue reply) {
    JsonValue answer = reply.asObject().get("message");
    if (DeclaredRules.isToAJudge(ModelRequest.fromJson(request))
        || ModelRequest.fromJson(request).isCompaction()
        || !reply.asObject().get("stop").asText().equals(COMPLETE)
        || !Message.fromJson(answer).calls().isEmpty()) {
      return Optional.empty();
    }
    List<JsonValue> messages = new ArrayList<>(request.asObject().get("messages").asList());
    messages.add(answer);
    return Optional.of(JsonArray.of(messages));
  }

  /** The id of each model that answered in place of the one that the run began with, by name. */
  public static Map<String, String> substitutes(List<? extends Effect> calls) {
    Map<String, String> ids = new TreeMap<>();
    for (Effect call : calls) {
      if (call.tool().startsWith(Signature.MODEL)
          && call.output().orElse(null) instanceof JsonObject reply
          && reply.find(INSTEAD_OF).isPresent()) {
        ids.put(call.tool().substring(Signature.MODEL.length()), reply.get("model").asText());
      }
    }
    return ids;
  }
}
