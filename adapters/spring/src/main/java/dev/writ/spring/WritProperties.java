package dev.writ.spring;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.io.Resource;

/**
 * The properties under {@code writ}. One that is not set keeps the library's default, and an
 * unknown one is an error.
 */
@ConfigurationProperties(prefix = "writ", ignoreUnknownFields = false)
record WritProperties(
    @Nullable StoreKind store,
    @Nullable Resource policy,
    @Nullable Resource prices,
    @Nullable Duration closeTimeout,
    @Nullable Boolean autoResume,
    @DefaultValue Duckdb duckdb,
    @DefaultValue Postgres postgres) {

  enum StoreKind {
    DUCKDB,
    POSTGRES,
    MEMORY
  }

  /** The folder is text, since Spring would look for a path on the class path first. */
  record Duckdb(@Nullable String folder) {}

  record Postgres(@Nullable Integer concurrency, @Nullable Duration takeoverAfter) {}
}
