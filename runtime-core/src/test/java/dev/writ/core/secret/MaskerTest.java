package dev.writ.core.secret;

import static dev.writ.policy.Secret.MASK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.writ.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaskerTest {
  private static final int SEEDS = 1500;
  private static final String VALUE = "Zq7w/Kx+9 made-up~=";
  private static final List<String> LETTERS =
      "abn25AF09%%\\\"+ /=?&~-_[]é€😀".codePoints().mapToObj(Character::toString).toList();
  private static final List<String> KEY_LINES =
      List.of(
          "bWFkZS11cCBrZXksIGZpcnN0IGxpbmUgb2YgaXQ+Pz8/", "c2Vjb25kIGxpbmUgb2YgaXQ7", "ZW5kcw9x==");
  private static final String BEGIN = "-----BEGIN PRIVATE KEY-----";
  private static final String END = "-----END PRIVATE KEY-----";

  private static String drawn(Random random, List<String> parts, int count) {
    return IntStream.range(0, count)
        .mapToObj(unused -> parts.get(random.nextInt(parts.size())))
        .collect(Collectors.joining());
  }

  private static String secret(Random random) {
    return "k" + drawn(random, LETTERS, 6 + random.nextInt(70));
  }

  private static String partlyEscaped(Random random, String text) {
    StringBuilder out = new StringBuilder();
    for (String letter : text.codePoints().mapToObj(Character::toString).toList()) {
      HexFormat hex = random.nextBoolean() ? HexFormat.of() : HexFormat.of().withUpperCase();
      switch (random.nextInt(5)) {
        case 0, 1 -> out.append(hex.withPrefix("%").formatHex(letter.getBytes(UTF_8)));
        case 2 -> letter.chars().forEach(c -> out.append("\\u").append(hex.toHexDigits((char) c)));
        default -> out.append(letter);
      }
    }
    return out.toString();
  }

  private static String streamed(Random random, Masker masker, String text) {
    MaskedText stream = new MaskedText(() -> masker);
    StringBuilder out = new StringBuilder();
    for (int at = 0; at < text.length(); ) {
      int end = Math.min(text.length(), at + random.nextInt(6));
      out.append(stream.add(text.substring(at, end)));
      at = end;
    }
    return out + stream.end("");
  }

  /** The masked text, once every other way to mask it has given the same. */
  private static String masked(int seed, Masker masker, String text) throws IOException {
    String masked = masker.mask(text);
    assertThat(masker.mask(masked)).as("twice, seed %d", seed).isEqualTo(masked);
    assertThat(streamed(new Random(seed), masker, text)).as("seed %d", seed).isEqualTo(masked);
    assertThat(masker.mask(Json.from(Map.of("k", List.of(text)))))
        .as("JSON, seed %d", seed)
        .isEqualTo(Json.from(Map.of("k", List.of(masked))));
    assertThat(masker.mask(new ByteArrayInputStream(text.getBytes(UTF_8))).readAllBytes())
        .as("bytes, seed %d", seed)
        .isEqualTo(masked.getBytes(UTF_8));
    return masked;
  }

  @Test
  void a_secret_is_masked_under_any_mix_of_escapes() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      String secret = secret(random);
      String form = URLEncoder.encode(secret, UTF_8);
      for (String written :
          List.of(secret, partlyEscaped(random, secret), form, URLEncoder.encode(form, UTF_8))) {
        assertThat(masked(seed, Masker.NONE.with(secret), "100%" + written + "; é%"))
            .as("seed %d", seed)
            .isEqualTo("100%" + MASK + "; é%");
      }
    }
  }

  @Test
  void a_secret_is_masked_as_a_uri_quotes_it() throws IOException, URISyntaxException {
    for (int seed = 0; seed < SEEDS; seed++) {
      String secret = secret(new Random(seed));
      URI uri = new URI("https", "host", "/" + secret, "key=" + secret, null);
      for (String written : List.of(uri.toString(), uri.toASCIIString())) {
        assertThat(masked(seed, Masker.NONE.with(secret), written))
            .as("seed %d", seed)
            .isEqualTo("https://host/" + MASK + "?key=" + MASK);
      }
    }
  }

  @Test
  void a_secret_is_masked_anywhere_in_any_base64() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      String secret = secret(random);
      int before = random.nextInt(9);
      int after = random.nextInt(4);
      byte[] bytes = ("u".repeat(before) + secret + ";".repeat(after)).getBytes(UTF_8);
      String standard = Base64.getEncoder().encodeToString(bytes);
      for (String written :
          List.of(
              standard,
              Base64.getUrlEncoder().withoutPadding().encodeToString(bytes),
              Base64.getMimeEncoder().encodeToString(bytes),
              URLEncoder.encode(standard, UTF_8))) {
        // What is left is no more than the characters that hold bits of the other bytes.
        assertThat(masked(seed, Masker.NONE.with(secret), written).replaceAll("=|%3D|\r\n", ""))
            .as("seed %d", seed)
            .matches(".{%d}\\Q%s\\E.{0,%d}".formatted((before * 8 + 5) / 6, MASK, after * 2));
      }
    }
  }

  @Test
  void masking_twice_or_in_pieces_changes_nothing_whatever_the_secrets() {
    List<String> parts = List.of("a", "b", "-", " ", "%", "61", "\\", "n", "\n", "]", "[", "mask");
    for (int seed = 0; seed < 10 * SEEDS; seed++) {
      Random random = new Random(seed);
      String one = drawn(random, parts, 1 + random.nextInt(6));
      String other = drawn(random, parts, 1 + random.nextInt(6));
      Masker masker = Masker.NONE.with(one).with(other);
      String text =
          drawn(random, List.of(one, other, MASK, drawn(random, parts, 1), "a", "%", "-"), 12);

      String masked = masker.mask(text);

      assertThat(masker.mask(masked)).as("seed %d", seed).isEqualTo(masked);
      assertThat(streamed(random, masker, text)).as("seed %d", seed).isEqualTo(masked);
      if (one.length() >= 5 && !one.isBlank()) {
        assertThat(masked.replace(MASK, "#")).as("seed %d", seed).doesNotContain(one);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r", "\\n"})
  void each_line_of_a_key_is_masked_and_its_markers_are_not(String ending) throws IOException {
    Masker masker =
        Masker.NONE.with(BEGIN + ending + String.join(ending, KEY_LINES) + ending + END);

    for (String line : KEY_LINES) {
      assertThat(masked(0, masker, "3: " + line + "\n")).isEqualTo("3: " + MASK + "\n");
    }
    assertThat(masker.mask(BEGIN + "\nanother\n" + END)).doesNotContain(MASK);
  }

  @Test
  void a_whole_key_is_masked_under_another_line_ending() throws IOException {
    Masker masker = Masker.NONE.with("ab\ncd\nef");

    assertThat(masked(0, masker, "<ab\r\ncd\r\nef>")).isEqualTo("<" + MASK + ">");
  }

  @Test
  void the_ordinary_lines_of_a_secret_file_leave_other_text_alone() {
    String ordinary =
        "{\n},\napiVersion: v1\nkind: Config\npreferences:\n[production]\n</settings>";
    Masker masker = Masker.NONE.with(ordinary + "\n  password: hunter2\n");

    assertThat(masker.mask(ordinary)).isEqualTo(ordinary);
    assertThat(masker.mask("password: hunter2")).isEqualTo(MASK);
  }

  @Test
  void a_secret_that_is_read_while_text_streams_is_masked_with_those_before_it() {
    AtomicReference<Masker> masker = new AtomicReference<>(Masker.NONE.with(VALUE));
    MaskedText stream = new MaskedText(masker::get);

    String first = stream.add("a " + VALUE.substring(0, 6));
    masker.set(masker.get().with("rotated"));

    assertThat(first + stream.end(VALUE.substring(6) + " rotated"))
        .isEqualTo("a " + MASK + " " + MASK);
  }

  @Test
  void time_is_linear_even_for_text_that_nearly_matches_everywhere() {
    Masker masker = Masker.NONE.with("a".repeat(60_000) + "b").with("c".repeat(60_000));
    String near = "a".repeat(2_000_000) + "%61a\n".repeat(100_000);

    // Comparing at each place would take over a hundred billion steps.
    assertTimeoutPreemptively(
        Duration.ofSeconds(60),
        () -> {
          assertThat(streamed(new Random(0), masker, near).equals(near)).isTrue();
          assertThat(masker.mask("c".repeat(2_000_000))).isEqualTo(MASK);
        });
  }

  @Test
  void a_short_secret_is_masked_in_a_text_file_and_a_binary_one_stays_whole() throws IOException {
    Masker masker = Masker.NONE.with("4711").with("a-long-secret");
    // The first chunk ends within the value or the character before it.
    for (int length = 65_528; length < 65_538; length++) {
      String start = " ".repeat(length);
      byte[] text = (start + "«4711» é4711 a-long-secret 4711").getBytes(UTF_8);

      assertThat(masker.mask(new ByteArrayInputStream(text)).readAllBytes())
          .isEqualTo((start + "«%s» é4711 %1$s %1$s".formatted(MASK)).getBytes(UTF_8));
    }
    for (byte binary : new byte[] {0, -1}) {
      byte[] bytes = "? 4711 ".repeat(20_000).getBytes(UTF_8);
      bytes[7] = binary;

      assertThat(masker.mask(new ByteArrayInputStream(bytes)).readAllBytes()).isEqualTo(bytes);
    }
  }
}
