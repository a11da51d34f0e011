package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

@AddLifecycleHook(
    value = ParserPropertiesTest.Seeded.class,
    propagateTo = PropagationMode.ALL_DESCENDANTS)
class ParserPropertiesTest {
  /** Half of what a thread has by default, since a host's own frames come first. */
  private static final int STACK_BYTES = 512 << 10;

  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread thread = new Thread(null, task, "parser", STACK_BYTES);
            thread.setDaemon(true);
            return thread;
          });

  private Parser parser;
  private int accepted;
  private int refused;

  @Property
  void any_expression_gives_a_value_or_an_error(@ForAll("expressions") String text) {
    feed(text);
  }

  @Property
  void any_command_line_is_classified(@ForAll("commands") String text) {
    feed(text);
  }

  @Property
  void any_event_stream_gives_bounded_events_or_an_error(@ForAll("streams") String text) {
    feed(text);
  }

  @Property
  void any_json_survives_a_round_trip_or_gives_an_error(@ForAll("documents") String text) {
    feed(text);
  }

  @Property
  void any_manifest_gives_a_plan_or_an_error(@ForAll("manifests") String text) {
    feed(text);
  }

  @Property
  void any_envelope_gives_a_run_or_an_error(@ForAll("envelopes") String text) {
    feed(text);
  }

  @Property
  void any_cron_expression_gives_rising_times_or_an_error(@ForAll("crons") String text) {
    feed(text);
  }

  @Property
  void any_policy_judges_calls_or_gives_an_error(@ForAll("policies") String text) {
    feed(text);
  }

  @Property
  void any_context_gives_a_run_or_an_error(@ForAll("contexts") String text) {
    feed(text);
  }

  @Property
  void any_hook_payload_gives_an_answer_or_an_error(@ForAll("payloads") String text) {
    feed(text);
  }

  @Property
  void any_query_gives_a_reply_that_is_no_server_error(@ForAll("queries") String text) {
    feed(text);
  }

  @Property
  void any_pem_text_gives_a_key_certificates_or_an_error(@ForAll("pems") String text) {
    feed(text);
  }

  @Property
  void any_document_gives_text_or_an_error(@ForAll("files") String text) {
    feed(text);
  }

  @Property
  void any_batch_gives_entries_or_is_damaged(@ForAll("batches") String text) {
    feed(text);
  }

  @Property
  void any_commit_log_gives_appends_or_is_damaged(@ForAll("logs") String text) {
    feed(text);
  }

  @Example
  void an_envelope_with_a_made_up_verdict_is_refused_when_it_is_read() throws IOException {
    String finished = seeds(Parser.ENVELOPE).get(1);

    feed(finished.replace("\"phase\":\"end\"", "\"phase\":\"never\""));

    assertThat(refused).isOne();
  }

  @Provide
  Arbitrary<String> expressions() throws IOException {
    return Mutations.of(seeds(Parser.EXPRESSION));
  }

  @Provide
  Arbitrary<String> commands() throws IOException {
    return Mutations.of(seeds(Parser.SHELL));
  }

  @Provide
  Arbitrary<String> streams() throws IOException {
    return Mutations.of(seeds(Parser.EVENTS));
  }

  @Provide
  Arbitrary<String> documents() throws IOException {
    return Mutations.of(seeds(Parser.JSON));
  }

  @Provide
  Arbitrary<String> manifests() throws IOException {
    return edited(Parser.MANIFEST);
  }

  @Provide
  Arbitrary<String> envelopes() throws IOException {
    return edited(Parser.ENVELOPE);
  }

  @Provide
  Arbitrary<String> crons() throws IOException {
    return Mutations.of(seeds(Parser.CRON));
  }

  @Provide
  Arbitrary<String> policies() throws IOException {
    return edited(Parser.POLICY);
  }

  @Provide
  Arbitrary<String> contexts() throws IOException {
    return edited(Parser.CONTEXT);
  }

  @Provide
  Arbitrary<String> payloads() throws IOException {
    return edited(Parser.HOOK);
  }

  @Provide
  Arbitrary<String> queries() throws IOException {
    return edited(Parser.QUERY);
  }

  @Provide
  Arbitrary<String> pems() throws IOException {
    return Mutations.of(seeds(Parser.PEM));
  }

  @Provide
  Arbitrary<String> files() throws IOException {
    return edited(Parser.DOCUMENT);
  }

  @Provide
  Arbitrary<String> batches() throws IOException {
    return Mutations.of(seeds(Parser.BATCH));
  }

  @Provide
  Arbitrary<String> logs() throws IOException {
    return Mutations.of(seeds(Parser.LOG));
  }

  private Arbitrary<String> edited(Parser chosen) throws IOException {
    List<String> seeds = seeds(chosen);
    return Arbitraries.oneOf(Mutations.of(seeds), Mutations.ofValues(seeds));
  }

  /** A seed that is refused would keep every mutation of it in the shallows. */
  private List<String> seeds(Parser chosen) throws IOException {
    parser = chosen;
    List<String> seeds = parser.seeds();
    for (String seed : seeds) {
      parser.take(seed.getBytes(parser.charset()));
    }
    return seeds;
  }

  private void feed(String text) {
    Future<Boolean> result = worker.submit(() -> parser.accepts(text.getBytes(parser.charset())));
    try {
      if (result.get(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        accepted++;
      } else {
        refused++;
      }
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      throw new AssertionError(parser + " with seed " + Campaign.SEED, e);
    }
  }

  @AfterProperty
  void report() {
    worker.shutdownNow();
    Campaign.report("jqwik on %s: %d values, %d errors", parser, accepted, refused);
  }

  static final class Seeded implements AroundPropertyHook {
    @Override
    public PropertyExecutionResult aroundProperty(
        PropertyLifecycleContext context, PropertyExecutor property) throws Throwable {
      context.attributes().setSeed(String.valueOf(Campaign.SEED));
      if (context.attributes().tries().isEmpty()) {
        context.attributes().setTries(Campaign.size("tries", 150, 5_000));
      }
      return property.execute();
    }
  }
}
