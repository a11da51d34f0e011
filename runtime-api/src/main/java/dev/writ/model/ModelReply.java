package dev.writ.model;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A model's whole answer to one request. Immutable. */
public final class ModelReply {
  private final Message message;
  private final Stop stop;
  private final String detail;
  private final @Nullable Usage usage;

  /** Why a model stopped. Only a complete reply is acted on. */
  public enum Stop {
    /** It finished its text or its calls. */
    COMPLETE,
    /** It ran into the output limit or the context window. */
    TRUNCATED,
    /** It, or the provider's filter, refused. */
    REFUSED,
    /** The generation failed, or stopped for a reason that the client does not know. */
    FAILED
  }

  private ModelReply(Message message, Stop stop, String detail, @Nullable Usage usage) {
    this.message = message;
    this.stop = stop;
    this.detail = detail;
    this.usage = usage;
  }

  /** A complete reply with an {@linkplain Message#assistant assistant's message}, and no usage. */
  public static ModelReply of(Message message) {
    return new ModelReply(requireNonNull(message, "message"), Stop.COMPLETE, "", null);
  }

  /** What the model said and asked for. */
  public Message message() {
    return message;
  }

  /** Why it stopped. */
  public Stop stop() {
    return stop;
  }

  /** A copy that stopped otherwise, with the provider's own reason or refusal. */
  public ModelReply stop(Stop why, String providersReason) {
    return new ModelReply(message, why, providersReason, usage);
  }

  /** The provider's own reason, or the empty string. */
  public String detail() {
    return detail;
  }

  /** The usage. Without it, Writ charges an estimate and marks it as one. */
  public Optional<Usage> usage() {
    return Optional.ofNullable(usage);
  }

  /** A copy with usage. */
  public ModelReply usage(Usage reported) {
    return new ModelReply(message, stop, detail, reported);
  }
}
