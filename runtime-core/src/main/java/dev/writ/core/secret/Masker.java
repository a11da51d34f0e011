package dev.writ.core.secret;

import dev.writ.error.Failure;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replaces known values with {@link Secret#MASK}, whatever their shape. Immutable. It also knows
 * each value as JSON, a URL and Base64 would write it, since that is how servers echo things.
 */
public final class Masker {
  public static final Masker NONE = new Masker(List.of());

  /**
   * A shorter value, such as a dummy key, is masked only as a whole word, or no text would survive.
   */
  private static final int MIN_LENGTH = 5;

  /** Longest first, so that a value which contains another is masked whole. */
  private final List<String> forms;

  private final Pattern pattern;

  private Masker(List<String> forms) {
    this.forms = forms;
    // The mask matches too and is replaced by itself, so masking twice changes nothing.
    this.pattern =
        Pattern.compile(
            Stream.concat(Stream.of(Secret.MASK), forms.stream())
                .map(
                    form ->
                        form.length() >= MIN_LENGTH
                            ? Pattern.quote(form)
                            : "(?<![\\p{L}\\p{N}])" + Pattern.quote(form) + "(?![\\p{L}\\p{N}])")
                .collect(Collectors.joining("|")));
  }

  Masker with(String value) {
    if (forms.contains(value)) {
      return this;
    }
    String quoted = new JsonString(value).toString();
    String escaped = quoted.substring(1, quoted.length() - 1);
    Stream<String> encoded =
        value.length() < MIN_LENGTH
            ? Stream.of()
            : Stream.of(
                escaped,
                escaped.replace("/", "\\/"),
                URLEncoder.encode(value, StandardCharsets.UTF_8),
                Base64.getEncoder()
                    .withoutPadding()
                    .encodeToString(value.getBytes(StandardCharsets.UTF_8)));
    return new Masker(
        Stream.concat(Stream.concat(forms.stream(), Stream.of(value)), encoded)
            .distinct()
            .sorted(Comparator.comparing(String::length).reversed())
            .toList());
  }

  public String mask(String text) {
    return forms.isEmpty()
        ? text
        : pattern.matcher(text).replaceAll(Matcher.quoteReplacement(Secret.MASK));
  }

  public Failure mask(Failure failure) {
    return new Failure(failure.code(), mask(failure.message()));
  }

  public JsonValue mask(JsonValue value) {
    if (forms.isEmpty()) {
      return value;
    } else if (value instanceof JsonString string) {
      return new JsonString(mask(string.value()));
    } else if (value instanceof JsonArray array) {
      return JsonArray.of(array.items().stream().map(this::mask).toList());
    } else if (value instanceof JsonObject object) {
      Map<String, JsonValue> members = new HashMap<>();
      object
          .members()
          .forEach(
              (name, member) ->
                  members.put(name.length() < MIN_LENGTH ? name : mask(name), mask(member)));
      return JsonObject.of(members);
    }
    String digits = value.toString();
    return value instanceof JsonNumber && digits.length() >= MIN_LENGTH && forms.contains(digits)
        ? new JsonString(Secret.MASK)
        : value;
  }

  /** How much of a stream's text can be masked now, because no value could straddle the rest. */
  public int settledLength(String text) {
    int longest = forms.isEmpty() ? 0 : forms.get(0).length();
    int settled = text.length();
    for (int start = Math.max(0, text.length() - longest + 1); start < settled; start++) {
      String rest = text.substring(start);
      if (forms.stream().anyMatch(form -> form.length() > rest.length() && form.startsWith(rest))) {
        settled = start;
      }
    }
    for (Matcher match = pattern.matcher(text); match.find() && match.start() < settled; ) {
      settled = match.end() > settled ? match.start() : settled;
    }
    return settled;
  }

  /**
   * The same bytes with every value's UTF-8 masked. Short values are left: they occur in any file.
   */
  public InputStream mask(InputStream source) {
    // Latin-1 maps bytes to characters one to one, so the rules for text serve for any content.
    Masker bytes =
        new Masker(
            forms.stream()
                .filter(form -> form.length() >= MIN_LENGTH)
                .map(
                    form ->
                        new String(
                            form.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1))
                .sorted(Comparator.comparing(String::length).reversed())
                .toList());
    return bytes.forms.isEmpty() ? source : bytes.new MaskedBytes(source);
  }

  private final class MaskedBytes extends InputStream {
    private final InputStream source;
    private InputStream ready = InputStream.nullInputStream();
    private String held = "";
    private boolean ended;

    MaskedBytes(InputStream source) {
      this.source = source;
    }

    private InputStream ready() throws IOException {
      while (ready.available() == 0 && !ended) {
        byte[] chunk = source.readNBytes(1 << 16);
        ended = chunk.length == 0;
        String text = held + new String(chunk, StandardCharsets.ISO_8859_1);
        int settled = ended ? text.length() : settledLength(text);
        held = text.substring(settled);
        ready =
            new ByteArrayInputStream(
                mask(text.substring(0, settled)).getBytes(StandardCharsets.ISO_8859_1));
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
