package dev.writ.model;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import java.util.List;
import java.util.regex.Pattern;

/**
 * For a {@link ModelClient}: reads the slips that models make in the same way for every provider.
 */
public final class Replies {
  private static final String OPENING = "<think>";
  private static final String CLOSING = "</think>";
  private static final Pattern QUOTED_CLOSING = Pattern.compile("([`'\"])</think>\\1");
  private static final Pattern FENCE = Pattern.compile("```");

  /** Gemini's two reasons, which its compatible endpoint puts after other words, and Bedrock's. */
  private static final Pattern MALFORMED_REASON =
      Pattern.compile("(?i)malformed_function_call|unexpected_tool_call|malformed_tool_use");

  private static final RequestedCall MALFORMED =
      new RequestedCall(
          "",
          "malformed_tool_call",
          "{\"problem\":\"This stands for a call that could not be read, and was not made.\"}");

  private Replies() {}

  /**
   * The text after a leading {@code <think>} block. Many chat templates open that block themselves,
   * so a closing tag alone ends one too, unless it is in quotes, in a code fence or in a JSON
   * answer.
   */
  public static String withoutReasoning(String text) {
    int end = text.indexOf(CLOSING);
    if (end < 0) {
      return text;
    }
    String before = text.substring(0, end);
    boolean ends =
        before.stripLeading().startsWith(OPENING)
            || !(before.contains(OPENING)
                || QUOTED_CLOSING
                    .matcher(text)
                    .region(Math.max(0, end - 1), text.length())
                    .lookingAt()
                || FENCE.matcher(before).results().count() % 2 == 1
                || isJson(text));
    return ends ? text.substring(end + CLOSING.length()).stripLeading() : text;
  }

  private static boolean isJson(String text) {
    try {
      Json.parse(text);
      return true;
    } catch (WritException notJson) {
      return false;
    }
  }

  /** Whether a provider's reason for stopping says that it could not parse the model's call. */
  public static boolean isMalformed(String reason) {
    return MALFORMED_REASON.matcher(reason).find();
  }

  /**
   * Stands for a reply that the provider could not parse and has withheld. It is a call of a tool
   * that does not exist, or an empty answer if the request has no tools. An agent corrects both.
   */
  public static ModelReply malformed(ModelRequest request) {
    return ModelReply.of(
        Message.assistant("", request.tools().isEmpty() ? List.of() : List.of(MALFORMED)));
  }
}
