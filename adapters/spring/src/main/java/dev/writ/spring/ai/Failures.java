package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.model.ProviderFailures;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the exceptions of Spring AI and its providers say about a request. */
final class Failures {
  /** Spring's own error handlers give the status only like this, at the start of a message. */
  private static final Pattern STATUS = Pattern.compile("(?:HTTP )?(\\d{3}) - ");

  private Failures() {}

  static <T> T sorted(ToolCall call, Supplier<T> request) throws IOException {
    return ProviderFailures.translate("Spring AI", Failures::code, call, request);
  }

  /** OpenAI's SDK leaves an error's code out of its message, and has it in the body. */
  private static Optional<ErrorCode> code(Throwable cause) {
    return ProviderFailures.ofError(String.valueOf(Vendor.get(cause, "body")), "")
        .map(ToolException::code)
        .or(() -> ProviderFailures.ofStatus(status(cause)));
  }

  /**
   * No type is common to the providers. Their SDKs agree on a method's name, apart from Google's.
   */
  private static int status(Throwable cause) {
    String getter =
        cause.getClass().getName().startsWith("com.google.genai.") ? "code" : "statusCode";
    if (Vendor.get(cause, getter) instanceof Integer code) {
      return code;
    }
    Matcher said = STATUS.matcher(String.valueOf(cause.getMessage()));
    return said.lookingAt() ? Integer.parseInt(said.group(1)) : 0;
  }
}
