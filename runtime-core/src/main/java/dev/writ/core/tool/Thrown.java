package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** Reads what the host's code threw. */
public final class Thrown {
  private static final int MAX_CAUSES = 10;

  /** Every client library has types of its own for these, so they are known by their names. */
  private static final Pattern PASSING_TROUBLE =
      Pattern.compile(
          "Timeout|(?<!Non)Transient|(?<!Non)Recoverable|ServiceUnavailable|TooManyRequests|BadGateway");

  /** These come from this machine or from what a reply says, so no wait mends them. */
  private static final List<Class<? extends Exception>> FAULTS =
      List.of(
          FileSystemException.class,
          FileNotFoundException.class,
          CharacterCodingException.class,
          ZipException.class,
          MalformedURLException.class,
          ProtocolException.class,
          JacksonException.class,
          NullPointerException.class,
          ClassCastException.class);

  /** What code gets that calls the runtime, as to start another run, while that is in trouble. */
  private static final Set<ErrorCode> RUNTIME_TROUBLE =
      Set.of(
          ErrorCode.CLOSED, ErrorCode.STORE_FAILED, ErrorCode.STORE_CONFLICT, ErrorCode.OVERLOADED);

  private Thrown() {}

  /** The exception and its root cause, on one line and without a stack trace. */
  public static String describe(Throwable thrown) {
    Throwable root = causes(thrown).reduce((outer, inner) -> inner).orElse(thrown);
    String text = one(thrown);
    return text.contains(String.valueOf(root.getMessage())) || root.equals(thrown)
        ? text
        : text + " (caused by " + one(root) + ")";
  }

  /**
   * What a model may be told of the exception: only what was meant for one, or else the default.
   */
  public static String forModel(Throwable thrown, String otherwise) {
    return thrown instanceof ToolException || thrown instanceof FailureException
        ? String.valueOf(thrown.getMessage())
        : otherwise;
  }

  /** The same code, with an exception of that class taken to mean that nothing happened. */
  static <I> Tool.Handler<I, ?> notAppliedOn(
      Class<? extends Exception> type, Tool.Handler<I, ?> code) {
    if (Stream.of(
            RuntimeException.class,
            IOException.class,
            SQLException.class,
            UncheckedIOException.class,
            TimeoutException.class,
            SocketTimeoutException.class)
        .anyMatch(type::isAssignableFrom)) {
      throw misuse(
          "A %s can be thrown after a write has happened, so it does not show that nothing did. Name the exception of your own that does.",
          type.getSimpleName());
    }
    return (input, call) -> {
      try {
        return code.handle(input, call);
      } catch (Exception e) {
        if (!type.isInstance(e)) {
          throw e;
        }
        throw ToolException.notApplied(
            requireNonNullElse(e.getMessage(), e.getClass().getSimpleName()));
      }
    };
  }

  /** The stack trace as text, so that it can be masked before it is logged. */
  public static String trace(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  /**
   * The error behind an exception that shows the JVM to be at fault, and not the run's own work: it
   * lacks memory or a class. A stack overflow is the code's own doing.
   */
  public static Optional<Error> hostError(Throwable thrown) {
    return causes(thrown)
        .filter(
            cause ->
                cause instanceof LinkageError
                    || (cause instanceof VirtualMachineError
                        && !(cause instanceof StackOverflowError)))
        .map(Error.class::cast)
        .findFirst();
  }

  /**
   * For code that turns an exception into a verdict, which a {@link #hostError} must not become.
   */
  public static void rethrowHostError(Throwable thrown) {
    Optional<Error> error = hostError(thrown);
    if (error.isPresent()) {
      throw error.get();
    }
  }

  /** Why the run is blocked after a {@link #hostError} in the code with that name. */
  public static Failure hostFailure(String code, Error error) {
    return new Failure(
        ErrorCode.HOST_FAILED,
        "The JVM could not run %s: %s. Give the host the memory or the classes that it lacks, and resume the run."
            .formatted(code, describe(error)));
  }

  /** Whether a reply may have been lost on its way. */
  public static boolean isTransport(Throwable thrown) {
    return causes(thrown)
        .anyMatch(
            cause ->
                cause instanceof IOException
                    || isRuntimeTrouble(cause)
                    || cause instanceof InterruptedException
                    || PASSING_TROUBLE.matcher(cause.getClass().getSimpleName()).find());
  }

  /** Whether the receiver or the way there seems to be down, so that waiting may help. */
  public static boolean isOutage(Throwable thrown) {
    return isTransport(thrown)
        && causes(thrown)
            .noneMatch(cause -> FAULTS.stream().anyMatch(type -> type.isInstance(cause)));
  }

  /** How long the receiver asked not to be called, if a cause says so, and otherwise zero. */
  public static Duration retryAfter(Throwable thrown) {
    return causes(thrown)
        .flatMap(
            cause ->
                cause instanceof ToolException known ? known.retryAfter().stream() : Stream.empty())
        .findFirst()
        .orElse(Duration.ZERO);
  }

  /**
   * Whether the runtime or its store threw this at the code itself, and not as the recorded failure
   * of a call.
   */
  public static boolean isRuntimeTrouble(Throwable thrown) {
    return thrown instanceof WritException known
        && !(thrown instanceof FailureException || thrown instanceof ToolException)
        && RUNTIME_TROUBLE.contains(known.code());
  }

  private static String one(Throwable thrown) {
    String message = thrown.getMessage();
    if (thrown instanceof WritException known) {
      return known.failure().message();
    }
    return thrown.getClass().getSimpleName() + (message == null ? "" : ": " + message);
  }

  private static Stream<Throwable> causes(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }
}
