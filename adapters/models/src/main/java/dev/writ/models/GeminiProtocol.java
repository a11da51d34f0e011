package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.model.Message;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelReply.Stop;
import dev.writ.model.ModelRequest;
import dev.writ.model.PortableRequests;
import dev.writ.model.RequestedCall;
import dev.writ.model.Usage;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Google's generateContent API. */
final class GeminiProtocol implements Protocol {
  private static final String CONFIG = "/generationConfig";

  static final List<Setting> OPTIONS =
      List.of(
          Setting.number("temperature", 0, 2).sentAs(CONFIG + "/temperature"),
          Setting.number("topP", 0, 1).sentAs(CONFIG + "/topP"),
          Setting.whole("topK", 1, Integer.MAX_VALUE).sentAs(CONFIG + "/topK"),
          Setting.whole("seed", Integer.MIN_VALUE, Integer.MAX_VALUE).sentAs(CONFIG + "/seed"),
          Setting.texts("stop").sentAs(CONFIG + "/stopSequences"),
          Setting.choice("reasoningEffort", "minimal", "low", "medium", "high")
              .sentAs(CONFIG + "/thinkingConfig/thinkingLevel"),
          Setting.whole("thinkingBudget", -1, Integer.MAX_VALUE)
              .sentAs(CONFIG + "/thinkingConfig/thinkingBudget"),
          Setting.flag("includeThoughts").sentAs(CONFIG + "/thinkingConfig/includeThoughts"));

  /** What Google documents as the signature of a call that another model made. */
  private static final String UNSIGNED = "skip_thought_signature_validator";

  private static final Set<String> NOT_FINISHED = Set.of("", "FINISH_REASON_UNSPECIFIED");

  private static final Set<String> REFUSALS =
      Set.of(
          "SAFETY",
          "RECITATION",
          "BLOCKLIST",
          "PROHIBITED_CONTENT",
          "SPII",
          "LANGUAGE",
          "IMAGE_SAFETY",
          "IMAGE_RECITATION",
          "IMAGE_PROHIBITED_CONTENT");

  private final Settings settings;
  private final RawFormat raw;

  GeminiProtocol(Settings settings, String host) {
    this.settings = settings;
    this.raw = new RawFormat("gemini", host);
    if (settings.has("thinkingBudget")) {
      settings.refuse("together with 'thinkingBudget'", List.of("reasoningEffort"));
    }
  }

  @Override
  public ObjectNode write(ModelRequest request) {
    ObjectNode body = settings.request(OPTIONS);
    ObjectNode config = body.withObject(CONFIG).put("maxOutputTokens", request.maxOutputTokens());
    // Before Gemini 3, a request could have tools or a response schema but not both.
    boolean allowed = request.tools().isEmpty() || !isBeforeGemini3();
    Optional<StrictSchema> output =
        request
            .output()
            .filter(schema -> allowed)
            .flatMap(schema -> Dialect.GEMINI.fit(schema, settings));
    output.ifPresent(
        schema ->
            config
                .put("responseMimeType", "application/json")
                .set("responseJsonSchema", schema.tree()));
    String system = output.isPresent() ? request.instructions() : Schemas.instructions(request);
    if (!system.isEmpty()) {
      body.withArray("/systemInstruction/parts").addObject().put("text", system);
    }
    for (ToolDescription tool : request.tools()) {
      if (!tool.name().matches("[A-Za-z_].*")) {
        throw Settings.invalid(
            "Gemini needs a tool's name to start with a letter or '_'. Rename '"
                + tool.name()
                + "'.");
      }
      body.withArray("/tools/0/functionDeclarations")
          .addObject()
          .put("name", tool.name())
          .put("description", tool.description())
          .set("parametersJsonSchema", Schemas.ordered(PortableRequests.schema(tool.input())));
    }
    ArrayNode contents = body.putArray("contents");
    Turn.of(request).forEach(turn -> addTurn(turn, new Contents(request), contents));
    return body;
  }

  private boolean isBeforeGemini3() {
    return settings.model().matches(".*gemini-[12]\\..*");
  }

  private void addTurn(Turn turn, Contents files, ArrayNode contents) {
    Message message = turn.message();
    if (turn.isPrompt()) {
      contents
          .addObject()
          .put("role", "user")
          .putArray("parts")
          .add(Wire.object().put("text", message.text()))
          .addAll(files.gemini(message));
      return;
    }
    JsonNode parts = raw.of(message).orElseGet(() -> rebuild(message));
    ArrayNode results = Wire.array();
    Iterator<Message> pending = turn.results().iterator();
    for (JsonNode part : parts) {
      if (part.path("functionCall") instanceof ObjectNode call && pending.hasNext()) {
        Message result = pending.next();
        ObjectNode response =
            results
                .addObject()
                .putObject("functionResponse")
                .put("name", Wire.text(call.path("name")));
        // Without ids, Gemini pairs calls and results by their order.
        if (!Wire.text(call.path("id")).isEmpty()) {
          call.put("id", result.callId());
          response.put("id", result.callId());
        }
        response.putObject("response").put(result.isError() ? "error" : "output", result.text());
        if (!isBeforeGemini3() && !result.attachments().isEmpty()) {
          response.set("parts", files.gemini(result));
        }
      }
    }
    // Older models take no files inside a result, but do take them beside it.
    if (isBeforeGemini3()) {
      turn.results().forEach(result -> results.addAll(files.gemini(result)));
    }
    if (!parts.isEmpty()) {
      contents.addObject().put("role", "model").set("parts", parts);
    }
    if (!results.isEmpty()) {
      contents.addObject().put("role", "user").set("parts", results);
    }
  }

  private static JsonNode rebuild(Message message) {
    ArrayNode parts = Wire.array();
    if (!message.text().isEmpty()) {
      parts.addObject().put("text", message.text());
    }
    int firstCall = parts.size();
    for (RequestedCall call : message.calls()) {
      parts
          .addObject()
          .putObject("functionCall")
          .put("name", call.name())
          .set("args", Turn.arguments(call));
    }
    if (parts.path(firstCall) instanceof ObjectNode first) {
      first.put("thoughtSignature", UNSIGNED);
    }
    return parts;
  }

  @Override
  public JsonNode fold(ReplyBody events, Consumer<String> progress) throws IOException {
    ObjectNode document = Wire.object();
    ObjectNode candidate = document.putArray("candidates").addObject();
    ArrayNode parts = candidate.withArray("/content/parts");
    Fragments fragments = new Fragments();
    for (ObjectNode chunk = events.next(); chunk != null; chunk = events.next()) {
      for (JsonNode part : chunk.at("/candidates/0/content/parts")) {
        progress.accept(answer(part));
        append(parts, part, fragments);
      }
      if (chunk.at("/candidates/0") instanceof ObjectNode latest
          && !NOT_FINISHED.contains(Wire.text(latest.path("finishReason")))) {
        candidate.setAll(latest.retain("finishReason", "finishMessage"));
      }
      document.setAll(chunk.retain("usageMetadata", "promptFeedback"));
    }
    if (!candidate.hasNonNull("finishReason") && blockReason(document).isEmpty()) {
      throw events.unfinished();
    }
    fragments.join();
    return document;
  }

  /**
   * Joins the pieces of one text, in which a secret could otherwise hide from masking. A signed
   * part must go back as it came.
   */
  private static void append(ArrayNode parts, JsonNode part, Fragments fragments) {
    if (isPlainText(part)
        && parts.path(parts.size() - 1) instanceof ObjectNode last
        && isPlainText(last)
        && isThought(last) == isThought(part)) {
      fragments.append(last, "text", Wire.text(part.path("text")));
    } else if (!isPlainText(part) || !Wire.text(part.path("text")).isEmpty()) {
      parts.add(part);
    }
  }

  @Override
  public Optional<ModelReply> read(JsonNode document) {
    JsonNode candidate = document.at("/candidates/0");
    String blocked = blockReason(document);
    if (!candidate.isObject() && blocked.isEmpty()) {
      return Optional.empty();
    }
    ArrayNode parts =
        candidate.at("/content/parts") instanceof ArrayNode sent ? sent : Wire.array();
    StringBuilder text = new StringBuilder();
    List<RequestedCall> calls = new ArrayList<>();
    for (JsonNode part : parts) {
      text.append(answer(part));
      if (part.path("functionCall") instanceof ObjectNode call) {
        calls.add(
            new RequestedCall(
                Wire.text(call.path("id")),
                Wire.text(call.path("name")),
                Wire.argumentText(call.path("args"))));
      }
    }
    ModelReply reply = ModelReply.of(raw.message(text.toString(), calls, parts));
    String reason = Wire.text(candidate.path("finishReason"));
    String detail = (reason + " " + Wire.text(candidate.path("finishMessage"))).strip();
    reply =
        blocked.isEmpty() ? reply.stop(stop(reason), detail) : reply.stop(Stop.REFUSED, blocked);
    JsonNode usage = document.path("usageMetadata");
    return Optional.of(usage.hasNonNull("promptTokenCount") ? reply.usage(usage(usage)) : reply);
  }

  private static Stop stop(String reason) {
    return switch (reason) {
      case "STOP" -> Stop.COMPLETE;
      case "MAX_TOKENS" -> Stop.TRUNCATED;
      default -> REFUSALS.contains(reason) ? Stop.REFUSED : Stop.FAILED;
    };
  }

  /** Alone among providers, Google counts thoughts beside the output, not inside it. */
  private static Usage usage(JsonNode usage) {
    long thoughts = Wire.count(usage.path("thoughtsTokenCount"));
    return Usage.of(
            Wire.count(usage.path("promptTokenCount"))
                + Wire.count(usage.path("toolUsePromptTokenCount")),
            Wire.count(usage.path("candidatesTokenCount")) + thoughts)
        .cached(Wire.count(usage.path("cachedContentTokenCount")))
        .reasoning(thoughts)
        .atLeast(Wire.count(usage.path("totalTokenCount")));
  }

  private static String blockReason(JsonNode document) {
    return Wire.text(document.at("/promptFeedback/blockReason"));
  }

  private static String answer(JsonNode part) {
    return isThought(part) ? "" : Wire.text(part.path("text"));
  }

  private static boolean isThought(JsonNode part) {
    return part.path("thought").booleanValue();
  }

  private static boolean isPlainText(JsonNode part) {
    return part.has("text") && part.size() == (part.has("thought") ? 2 : 1);
  }
}
