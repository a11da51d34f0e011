package dev.writ.spring.ai;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;

/**
 * What a provider wants back with its message, which Spring AI keeps in the message's metadata. It
 * is stored as JSON, so that a run which resumes in another process can still send it.
 */
final class Reasoning {
  private static final String GEMINI_SIGNATURES = "thoughtSignatures";
  private static final String OPENAI_TEXT = "reasoningContent";
  private static final String OPENAI_CALL_MEMBERS = "openai.tool_calls.additional_properties";
  private static final String ANTHROPIC_BLOCKS = "anthropicThinkingContents";
  private static final String ANTHROPIC_BLOCK =
      "org.springframework.ai.anthropic.AnthropicChatModel$AnthropicThinkingContent";
  private static final List<String> ANTHROPIC_PARTS =
      List.of("thinking", "signature", "redactedData");

  /** What Google documents as the signature of a call that Gemini did not make. */
  private static final String UNSIGNED = "skip_thought_signature_validator";

  private final List<String> signatures = new ArrayList<>();
  private final Map<String, String> callMembers = new HashMap<>();
  private final List<JsonObject> blocks = new ArrayList<>();
  private @Nullable String text;

  /** Takes what one generation holds. */
  void add(AssistantMessage said) {
    Map<String, Object> metadata = said.getMetadata();
    // Every generation of a reply repeats its signatures, and Spring AI sends them only with calls.
    if (said.hasToolCalls() && metadata.get(GEMINI_SIGNATURES) instanceof List<?> given) {
      given.forEach(bytes -> signatures.add(Base64.getUrlEncoder().encodeToString((byte[]) bytes)));
    }
    // In a stream, each generation has all of the text so far.
    if (metadata.get(OPENAI_TEXT) instanceof String given && !given.isEmpty()) {
      text = given;
    }
    if (metadata.get(OPENAI_CALL_MEMBERS) instanceof Map<?, ?> given) {
      given.forEach((id, members) -> callMembers.put((String) id, (String) members));
    }
    if (metadata.get(ANTHROPIC_BLOCKS) instanceof List<?> given) {
      for (Object block : given) {
        JsonObject parts = Json.object();
        for (String part : ANTHROPIC_PARTS) {
          parts = parts.with(part, Vendor.get(block, part));
        }
        blocks.add(parts);
      }
    }
  }

  /** The stored form, if there is anything to store. */
  Optional<String> stored() {
    JsonObject stored =
        Json.object()
            .with("signatures", signatures.isEmpty() ? null : signatures)
            .with("text", text)
            .with("callMembers", callMembers.isEmpty() ? null : callMembers)
            .with("blocks", blocks.isEmpty() ? null : blocks);
    return stored.members().isEmpty() ? Optional.empty() : Optional.of(stored.toString());
  }

  /** The metadata that a stored form stands for. */
  static Map<String, Object> metadata(Optional<String> form, Vendor vendor) {
    JsonObject stored = form.map(Json::parse).orElse(JsonObject.EMPTY).asObject();
    Map<String, Object> metadata = new HashMap<>();
    if (vendor.isGemini()) {
      metadata.put(
          GEMINI_SIGNATURES,
          stored.find("signatures").orElse(Json.from(List.of(UNSIGNED))).asList().stream()
              .map(each -> Base64.getUrlDecoder().decode(each.asText()))
              .toList());
    }
    stored.find("text").ifPresent(given -> metadata.put(OPENAI_TEXT, given.asText()));
    if (stored.members().get("callMembers") instanceof JsonObject given) {
      Map<String, String> byCall = new HashMap<>();
      given.members().forEach((id, members) -> byCall.put(id, members.asText()));
      metadata.put(OPENAI_CALL_MEMBERS, byCall);
    }
    if (vendor.module().equals("anthropic")
        && stored.members().get("blocks") instanceof JsonArray given) {
      metadata.put(
          ANTHROPIC_BLOCKS, given.items().stream().map(Reasoning::anthropicBlock).toList());
    }
    return metadata;
  }

  /** Spring AI takes a thinking block back only as its own record, which it does not publish. */
  private static Object anthropicBlock(JsonValue stored) {
    Class<?> type = ClassUtils.resolveClassName(ANTHROPIC_BLOCK, null);
    Constructor<?> constructor = BeanUtils.getResolvableConstructor(type);
    return BeanUtils.instantiateClass(
        constructor,
        ANTHROPIC_PARTS.stream()
            .map(part -> stored.asObject().find(part).map(JsonValue::asText).orElse(null))
            .toArray());
  }
}
