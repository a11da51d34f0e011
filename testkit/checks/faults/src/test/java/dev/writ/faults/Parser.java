package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.cli.HookFuzzing;
import dev.writ.core.cron.Timetable;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.core.expr.Template;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Prefix;
import dev.writ.documents.Documents;
import dev.writ.duckdb.StoreFuzzing;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.http.EventStream;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelProvider;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.spi.Certificates;
import dev.writ.spi.PrivateKeys;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Base64;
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
  },
  CRON(ErrorCode.INVALID_USE) {
    @Override
    void take(byte[] input) {
      Timetable times = new Timetable(text(input), ZoneId.of("Europe/Berlin"));
      // The clocks go forward a minute later.
      Instant before = Instant.parse("2030-03-31T00:59:00Z");
      Instant first = times.after(before);
      assertThat(List.of(before, first, times.after(first))).isSorted().doesNotHaveDuplicates();
    }
  },
  /** A policy that is accepted then judges some calls. */
  POLICY(
      ErrorCode.INVALID_POLICY,
      ErrorCode.INVALID_MANIFEST,
      ErrorCode.INVALID_INPUT,
      ErrorCode.LIMIT_EXCEEDED) {
    @Override
    void take(byte[] input) {
      Policy policy = Policy.parse(text(input));
      assertThat(Policy.parse(policy.toJson().toString()).toJson()).isEqualTo(policy.toJson());
      Authorities.judge(policy);
    }
  },
  CONTEXT(
      ErrorCode.INVALID_JSON,
      ErrorCode.INVALID_INPUT,
      ErrorCode.INVALID_USE,
      ErrorCode.LIMIT_EXCEEDED) {
    @Override
    void take(byte[] input) {
      Authorities.run(Json.parse(text(input)));
    }
  },
  HOOK(
      ErrorCode.INVALID_INPUT,
      ErrorCode.INVALID_USE,
      ErrorCode.INVALID_JSON,
      ErrorCode.LIMIT_EXCEEDED) {
    @Override
    void take(byte[] input) {
      HookFuzzing.answer(input);
    }
  },
  /** A route and its query, which has the cursors of pages and feeds too. */
  QUERY(ErrorCode.INVALID_INPUT) {
    @Override
    void take(byte[] input) throws IOException {
      Query.send(text(input));
    }
  },
  PEM(ErrorCode.INVALID_INPUT) {
    @Override
    void take(byte[] input) throws IOException {
      Path file = Files.createTempFile("fuzzed", ".pem");
      try {
        if (text(input).contains("KEY")) {
          PrivateKeys.parse(text(input));
        } else {
          assertThat(Certificates.read(Files.write(file, input))).isNotEmpty();
        }
      } finally {
        Files.delete(file);
      }
    }

    @Override
    List<String> seeds() throws IOException {
      List<String> seeds = new ArrayList<>(super.seeds());
      for (String algorithm : List.of("RSA", "EC", "Ed25519")) {
        try {
          KeyPairGenerator keys = KeyPairGenerator.getInstance(algorithm);
          seeds.add(
              "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                  .formatted(
                      Base64.getMimeEncoder()
                          .encodeToString(keys.generateKeyPair().getPrivate().getEncoded())));
        } catch (NoSuchAlgorithmException e) {
          throw new IOException(e);
        }
      }
      return seeds;
    }
  },
  /** The main part of a Word file is zipped first, or no change would get past the checksum. */
  DOCUMENT(
      ErrorCode.TOOL_FAILED,
      ErrorCode.LIMIT_EXCEEDED,
      new ErrorCode("no_text"),
      new ErrorCode("password_needed")) {
    @Override
    void take(byte[] input) throws IOException {
      Documents.reader()
          .read("fuzzed", text(input).startsWith("<w:") ? Forgery.docx(input) : input);
    }
  },
  BATCH(ErrorCode.STORE_CORRUPT) {
    @Override
    void take(byte[] input) throws IOException {
      StoreFuzzing.unpack(input);
    }

    @Override
    List<String> seeds() {
      return List.of(new String(StoreFuzzing.entries(), charset()));
    }
  },
  LOG(ErrorCode.STORE_CORRUPT) {
    @Override
    void take(byte[] input) throws IOException {
      StoreFuzzing.recover(input);
    }

    @Override
    List<String> seeds() {
      return List.of(new String(StoreFuzzing.append(), charset()));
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

  /** Seeds and their mutations are text. For a binary format, each character stands for a byte. */
  Charset charset() {
    return this == BATCH || this == LOG ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8;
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
