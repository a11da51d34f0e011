package dev.writ.otel;

import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.util.List;

/**
 * The ids of one span, which any process can work out. The API takes no id for a new span, so they
 * reach the SDK's generator through the current context.
 */
record DerivedIds(String trace, String span) {
  static final ContextKey<DerivedIds> KEY = ContextKey.named("dev.writ.ids");

  static final IdGenerator GENERATOR =
      new IdGenerator() {
        @Override
        public String generateTraceId() {
          DerivedIds ids = Context.current().get(KEY);
          return ids == null ? IdGenerator.random().generateTraceId() : ids.trace();
        }

        @Override
        public String generateSpanId() {
          DerivedIds ids = Context.current().get(KEY);
          return ids == null ? IdGenerator.random().generateSpanId() : ids.span();
        }
      };

  /** The ids of what has this place in the run. The run itself has the empty one. */
  static DerivedIds of(Tenant tenant, RunId run, List<String> place) {
    List<String> whole = List.of(tenant.name(), run.value());
    return new DerivedIds(hex(whole, 32), hex(List.of(whole, place), 16));
  }

  private static String hex(Object name, int digits) {
    String digest = Json.from(name).digest();
    return digest.substring(digest.length() - digits);
  }
}
