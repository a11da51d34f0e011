package dev.writ.core.secret;

import static dev.writ.core.json.JsonValues.mapLeaves;

import dev.writ.error.Failure;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.Reconciliation;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replaces known values with {@link Secret#MASK}, in each of their {@link Forms} and under any
 * {@linkplain Decoding escapes}, since that is how servers echo things. Its time is linear in the
 * text, and masking twice changes nothing. Immutable.
 */
public final class Masker {
  public static final Masker NONE = new Masker(List.of());

  /**
   * A shorter value, such as a dummy key, is masked only as a whole word, or no text would survive.
   */
  static final int MIN_LENGTH = 5;

  private final List<String> values;

  /** Built on first use, since a run reads its secrets one after another. */
  private volatile @Nullable Matchers matchers;

  /** Each is null if no value is of its length. */
  private record Matchers(@Nullable Prefix forms, @Nullable Pattern words) {}

  private Masker(List<String> values) {
    this.values = values;
  }

  Masker with(String value) {
    // No match reaches into a mask, so a value that holds one is known by its other parts.
    List<String> more =
        Stream.concat(values.stream(), Stream.of(value.split(Pattern.quote(Secret.MASK))))
            .filter(part -> !part.isBlank())
            .distinct()
            .toList();
    return more.equals(values) ? this : new Masker(more);
  }

  private Matchers matchers() {
    Matchers known = matchers;
    if (known == null) {
      List<String> words = values.stream().filter(value -> value.length() < MIN_LENGTH).toList();
      Stream<String> forms =
          values.stream().filter(value -> value.length() >= MIN_LENGTH).flatMap(Forms::of);
      known =
          new Matchers(
              words.size() == values.size() ? null : Prefix.rootOf(forms),
              words.isEmpty() ? null : WordFilter.patternOf(words));
      matchers = known;
    }
    return known;
  }

  @Nullable FormFilter formFilter(boolean ofBytes) {
    Prefix root = matchers().forms();
    return root == null ? null : new FormFilter(root, ofBytes);
  }

  @Nullable WordFilter wordFilter() {
    Pattern words = matchers().words();
    return words == null ? null : new WordFilter(words);
  }

  public String mask(String text) {
    return values.isEmpty() ? text : new MaskedText(() -> this).end(text);
  }

  public Reconciliation mask(Reconciliation finding) {
    return finding.result() == JsonNull.NULL
        ? finding
        : Reconciliation.applied(mask(finding.result()));
  }

  public Failure mask(Failure failure) {
    return new Failure(failure.code(), mask(failure.message()));
  }

  public JsonValue mask(JsonValue value) {
    return values.isEmpty() ? value : mapLeaves(value, this::maskName, this::maskScalar);
  }

  private String maskName(String name) {
    return name.length() < MIN_LENGTH ? name : mask(name);
  }

  private JsonValue maskScalar(JsonValue value) {
    if (value instanceof JsonString string) {
      return new JsonString(mask(string.value()));
    }
    String digits = value.toString();
    return value instanceof JsonNumber && digits.length() >= MIN_LENGTH && values.contains(digits)
        ? new JsonString(Secret.MASK)
        : value;
  }

  /**
   * The same bytes with every value's UTF-8 masked. Short values occur in any binary file, so they
   * are masked only for as long as the bytes are text.
   */
  public InputStream mask(InputStream source) {
    FormFilter forms = formFilter(true);
    WordFilter words = wordFilter();
    // Latin-1 maps bytes to characters one to one, so the filter for text serves for any content.
    InputStream masked =
        forms == null
            ? source
            : new MaskedBytes(
                source,
                (chunk, last) ->
                    forms
                        .add(new String(chunk, StandardCharsets.ISO_8859_1), last)
                        .getBytes(StandardCharsets.ISO_8859_1));
    return words == null ? masked : new MaskedBytes(masked, new WordsInBytes(words)::add);
  }

  /** Passes a stream through a filter, which is told when a chunk is the last. */
  private static final class MaskedBytes extends InputStream {
    private final InputStream source;
    private final BiFunction<byte[], Boolean, byte[]> filter;
    private InputStream ready = InputStream.nullInputStream();
    private boolean ended;

    MaskedBytes(InputStream source, BiFunction<byte[], Boolean, byte[]> filter) {
      this.source = source;
      this.filter = filter;
    }

    private InputStream ready() throws IOException {
      while (ready.available() == 0 && !ended) {
        byte[] chunk = source.readNBytes(1 << 16);
        ended = chunk.length == 0;
        ready = new ByteArrayInputStream(filter.apply(chunk, ended));
      }
      return ready;
    }

    @Override
    public int read() throws IOException {
      return ready().read();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return ready().read(buffer, offset, length);
    }
  }
}
