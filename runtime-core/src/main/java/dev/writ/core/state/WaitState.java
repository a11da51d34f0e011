package dev.writ.core.state;

import dev.writ.run.Wait;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A wait that was opened, about one call. */
public record WaitState(
    String id, Wait.Kind kind, Call call, String reason, @Nullable Instant expires) {}
