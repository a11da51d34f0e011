package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells a request that a provider did not process from one whose reply may have been lost. */
final class Failures {
  private static final int MAX_CAUSES = 10;
  private static final Set<Integer> OVERLOADED = Set.of(429, 503, 529);

  /** How Spring's own error handlers begin a message. */
  private static final Pattern STATUS = Pattern.compile("(?:HTTP )?(\\d{3}) - ");

  private Failures() {}

  static <T> T sorted(ToolCall call, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (ToolException known) {
      throw known;
    } catch (RuntimeException e) {

      List<Throwable> causes =
          Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
              .limit(MAX_CAUSES)
              .toList();
      int status =
          causes.stream().mapToInt(Failures::status).filter(code -> code > 0).findFirst().orElse(0);
      if (OVERLOADED.contains(status) || causes.stream().anyMatch(Failures::isUnreachable)) {
        throw ToolException.notApplied(logged(e, call)).withCode(ErrorCode.PROVIDER_UNAVAILABLE);
      } else if (status / 100 == 4 && status != 408) {
        throw ToolException.notApplied(logged(e, call)).withCode(ErrorCode.PROVIDER_FAILED);
      }
      throw new IOException(describe(e), e);
    }
  }

  /**
   * A {@link ToolException} can reach a model, so the exception's own text goes only to the log.
   */
  private static String logged(RuntimeException e, ToolCall call) {
    System.getLogger(Failures.class.getName())
        .log(
            System.Logger.Level.WARNING,
            call.mask("Run " + call.run() + ", step " + call.step() + ": " + describe(e)));
    return "Spring AI threw " + e.getClass().getSimpleName() + ". The host's log has its message.";
  }

  private static String describe(RuntimeException e) {
    return "Spring AI threw " + e.getClass().getSimpleName() + ": " + e.getMessage();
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

  private static boolean isUnreachable(Throwable cause) {
    return cause instanceof ConnectException
        || cause instanceof UnknownHostException
        || cause instanceof UnresolvedAddressException;
  }
}
