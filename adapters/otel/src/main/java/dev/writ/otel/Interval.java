package dev.writ.otel;

import dev.writ.error.Failure;
import dev.writ.run.Event;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run, step or dispatch that has begun. Its span is started only when it or a child ends, and is
 * dated back. A span that this process never ends is never exported, and the next one starts it
 * again.
 */
final class Interval {
  private static final int MAX_MARKS = 128;

  /** What both the span and the metric say. It has few distinct values. */
  final AttributesBuilder dimensions = Attributes.builder();

  /** What only the span says. */
  final AttributesBuilder details = Attributes.builder();

  private final Instruments instruments;
  private final @Nullable Interval parent;
  private final DerivedIds ids;
  private final Instant start;
  private final List<Mark> marks = new ArrayList<>();
  private String name = "";
  private SpanKind kind = SpanKind.INTERNAL;
  private @Nullable Span span;

  private record Mark(String name, Instant time) {}

  Interval(Instruments instruments, @Nullable Interval parent, Event first, List<String> place) {
    this.instruments = instruments;
    this.parent = parent;
    this.ids = DerivedIds.of(first.tenant(), first.run(), place);
    this.start = first.time();
    details.put("writ.tenant", first.tenant().name()).put("writ.run", first.run().value());
    first.step().ifPresent(step -> details.put("writ.step", step));
  }

  Interval named(String spanName) {
    name = spanName;
    return this;
  }

  /** Makes it a GenAI operation on something with a name. */
  Interval operation(String operation, String key, String target) {
    dimensions.put("gen_ai.operation.name", operation).put(key, target);
    kind = operation.equals("chat") ? SpanKind.CLIENT : SpanKind.INTERNAL;
    return named(operation + " " + target);
  }

  void mark(Event event) {
    if (marks.size() < MAX_MARKS) {
      marks.add(new Mark(event.type(), event.time()));
    }
  }

  /** Exports the span, and returns its length in seconds. */
  double end(Instant time, Optional<Failure> failure, boolean content) {
    Instant end = time.isBefore(start) ? start : time; // Two nodes' clocks may differ.
    failure.ifPresent(why -> dimensions.put("error.type", why.code().code()));
    Span ended = span().setAllAttributes(dimensions.build()).setAllAttributes(details.build());
    failure.ifPresent(why -> ended.setStatus(StatusCode.ERROR, content ? why.message() : ""));
    marks.forEach(mark -> ended.addEvent(mark.name(), mark.time()));
    ended.end(end);
    return Duration.between(start, end).toMillis() / 1000.0;
  }

  private Span span() {
    if (span == null) {
      span = parent == null ? startRoot() : start(Context.root().with(parent.span()));
    }
    return span;
  }

  /** Without our generator, only a parent can set the trace's id. */
  private Span startRoot() {
    Span root = start(Context.root());
    SpanContext given = root.getSpanContext();
    if (!given.isValid() || given.getTraceId().equals(ids.trace())) {
      return root;
    }
    instruments.warnOfRandomIds();
    return start(
        Context.root()
            .with(
                Span.wrap(
                    SpanContext.createFromRemoteParent(
                        ids.trace(),
                        ids.span(),
                        TraceFlags.getSampled(),
                        TraceState.getDefault()))));
  }

  @SuppressWarnings("try") // The scope is held for its effect.
  private Span start(Context under) {
    try (Scope unused = Context.root().with(DerivedIds.KEY, ids).makeCurrent()) {
      return instruments
          .tracer
          .spanBuilder(name)
          .setParent(under)
          .setSpanKind(kind)
          .setAllAttributes(dimensions.build())
          .setStartTimestamp(start)
          .startSpan();
    }
  }
}
