package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import dev.writ.tool.ToolException;

/** The code that receives a {@link Subscription}'s events. It must be thread-safe. */
@FunctionalInterface
public interface Subscriber {
  /**
   * Takes one event. Returning settles it, and throwing has it delivered again after a back-off.
   * <b>An event can come again even after a return</b>, so make this safe to repeat by {@link
   * Delivery#id()}.
   *
   * @throws Exception if the event was not taken. After a {@linkplain
   *     ToolException#unavailable(String, java.time.Duration) delay that the receiver asked for},
   *     no event of any run is delivered for that long.
   */
  void receive(Delivery delivery) throws Exception;

  /** Is called as the runtime is built. Throwing refuses a subscriber that could never deliver. */
  default void check(Grants grants) {}

  /** Is called when the runtime has closed, to end the subscriber's threads and connections. */
  default void release() {}

  /** What a subscriber may use. Thread-safe. */
  @ImplementedByWrit
  interface Grants {
    /**
     * What both the {@linkplain Subscription#policy(Policy) subscription} and the ceiling grant.
     */
    Authority authority();

    /**
     * A secret's value now. It is masked in whatever Writ logs or reports of the subscriber.
     *
     * @throws WritException {@code denied} or {@code secret_missing}
     */
    String secret(Secret reference);
  }
}
