package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.core.expr.Template;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Prefix;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.http.EventStream;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelProvider;
import dev.writ.model.ScriptedModel;
import dev.writ.replay.Envelope;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What is fuzzed. Each takes any bytes, and returns whether it got a value from them or one of its
 * own errors. Whatever else it throws is a finding. None runs a command or opens a connection.
 */
enum Parser {
  EXPRESSION(ErrorCode.EXPRESSION_FAILED, ErrorCode.LIMIT_EXCEEDED) {
    @Override
    void take(byte[] input) {
      Scope scope = name -> Optional.of(DATA);
      String text = text(input);
      if (Template.appearsIn(text)) {
        Template.parse(Json.from(text), 64).render(scope, 1 << 20);
      } else {
        Expression expression = Expression.parse(text, 64);
        expression.reads(scope);
        expression.evaluate(scope);
      }
    }
  },
  /** It has no error: what it cannot read is unclear. */
  SHELL {
    @Override
    void take(byte[] input) {
      String text = text(input);
      Classification call =
          Classification.of(
              "bash", List.of(), Json.object().with("command", text), Behaviour.CURRENT);
      call.runs(Prefix.parse(text).or(() -> Prefix.parse("git push -f")).orElseThrow());
      call.tags();
      Classification.of(
          "apply_patch", List.of(), Json.object().with("input", text), Behaviour.CURRENT);
    }
  },
  EVENTS(ErrorCode.LIMIT_EXCEEDED) {
    @Override
    void take(byte[] input) throws IOException {
      EventStream events = EventStream.of(new ByteArrayInputStream(input), 256, 4096);
      try {
        for (Optional<String> data = events.next(); data.isPresent(); data = events.next()) {
          assertThat(data.get().length()).isBetween(1, 256);
        }
      } catch (EventStream.TooLargeException e) {
        throw new WritException(ErrorCode.LIMIT_EXCEEDED, e.from("the fuzzer"));
      } catch (IOException notUtf8) {
        assertThat(notUtf8).hasCauseInstanceOf(CharacterCodingException.class);
      }
    }
  },
  JSON(ErrorCode.INVALID_JSON, ErrorCode.LIMIT_EXCEEDED) {
    @Override
    void take(byte[] input) {
      JsonValue value = Json.parse(text(input));
      assertThat(Json.parse(value.toString()).digest()).isEqualTo(value.digest());
    }
  },
  MANIFEST(ErrorCode.INVALID_MANIFEST, ErrorCode.LIMIT_EXCEEDED) {
    @Override
    void take(byte[] input) {
      Plan plan = Fixed.PLANNER.plan(Flow.parse(text(input)));
      plan.worstCase();
      plan.toJson();
    }
  },
  /** The chain is rebuilt first, as anybody could, or it would turn every change away. */
  ENVELOPE(ErrorCode.INVALID_ENVELOPE) {
    @Override
    void take(byte[] input) throws IOException {
      Path file = Files.createTempFile("fuzzed", ".writ");
      try {
        Envelope envelope = Envelope.read(Files.write(file, Forgery.reseal(input)));
        Forgery.examine(envelope, Fixed.SHOP.tools());
      } finally {
        Files.delete(file);
      }
    }

    @Override
    List<String> seeds() throws IOException {
      return Forgery.originals();
    }
  };

  private static final JsonValue DATA =
      Json.parse(
          """
          {"n": 2, "big": 9007199254740993, "s": "text", "yes": true, "nil": null,
           "list": [10, 20], "key": "x y", "map": {"x y": 1}}""");

  private final List<ErrorCode> refusals;

  Parser(ErrorCode... refusals) {
    this.refusals = List.of(refusals);
  }

  abstract void take(byte[] input) throws IOException;

  boolean accepts(byte[] input) throws IOException {
    try {
      take(input);
      return true;
    } catch (WritException e) {
      if (!refusals.contains(e.code())) {
        throw new AssertionError("The wrong error: " + e.code(), e);
      }
      return false;
    }
  }

  /** Inputs that it accepts, for a fuzzer to start from. */
  List<String> seeds() throws IOException {
    try (InputStream in =
        Parser.class.getResourceAsStream("/seeds/" + name().toLowerCase(Locale.ROOT) + ".txt")) {
      return List.of(text(in.readAllBytes()).split("\r?\n---\r?\n"));
    }
  }

  private static String text(byte[] input) {
    return new String(input, StandardCharsets.UTF_8);
  }

  /** Loaded only by the parsers that need it. */
  private static final class Fixed {
    static final Shop SHOP = new Shop(new Ledger(Path.of("never-paid")));
    static final Writ PLANNER =
        Writ.builder()
            .register(
                SHOP.tools(),
                registry -> registry.provide(ModelProvider.class, ScriptedModel.provider()))
            .build();
  }
}
