package dev.writ.spring.ai;

import dev.writ.model.ProviderFailures;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** What the exceptions of Spring AI and its providers say about a request. */
final class Failures {
  /** Spring's own error handlers give the status only like this, at the start of a message. */
  private static final Pattern STATUS = Pattern.compile("(?:HTTP )?(\\d{3}) - ");

  private Failures() {}

  static <T> T sorted(ToolCall call, Supplier<T> request) throws IOException {
    return ProviderFailures.translate(
        "Spring AI", cause -> ProviderFailures.ofStatus(status(cause)), call, request);
  }

  /** No type is common to the providers. Their own SDKs agree on a method's name. */
  private static int status(Throwable cause) {
    Method method = ClassUtils.getMethodIfAvailable(cause.getClass(), "statusCode");
    if (method != null
        && method.trySetAccessible()
        && ReflectionUtils.invokeMethod(method, cause) instanceof Integer code) {
      return code;
    }
    Matcher said = STATUS.matcher(String.valueOf(cause.getMessage()));
    return said.lookingAt() ? Integer.parseInt(said.group(1)) : 0;
  }
}
