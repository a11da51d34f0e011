package dev.writ.spring;

import java.net.URI;
import java.time.Duration;
import java.util.List;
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
    @DefaultValue Postgres postgres,
    @DefaultValue Server server) {

  enum StoreKind {
    DUCKDB,
    POSTGRES,
    MEMORY
  }

  /** The folder is text, since Spring would look for a path on the class path first. */
  record Duckdb(@Nullable String folder) {}

  record Postgres(@Nullable Integer concurrency, @Nullable Duration takeoverAfter) {}

  /** A stream holds a thread, of which Tomcat has 200 by default. */
  record Server(
      boolean enabled,
      @DefaultValue("/writ") String path,
      @DefaultValue List<String> flows,
      @Nullable URI signIn,
      @Nullable URI signOut,
      @Nullable String workspace,
      @Nullable Integer maxBodyBytes,
      @Nullable Integer requestsPerSecond,
      @DefaultValue("48") int maxStreams) {}
}
