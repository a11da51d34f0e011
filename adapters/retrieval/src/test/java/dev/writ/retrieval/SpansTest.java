package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SpansTest {
  private static List<String> passages(String text, int most) {
    return Spans.passages(text, most).stream().map(span -> span.of(text)).toList();
  }

  @Test
  void a_passage_is_a_paragraph_with_its_headings() {
    assertThat(passages("# A\r\n\r\n## B\r\n\r\nOne.\r\nTwo.\r\n \r\nThree.\n\n\n# End\n", 100))
        .containsExactly("# A\r\n\r\n## B\r\n\r\nOne.\r\nTwo.", "Three.", "# End");
  }

  @Test
  void a_long_paragraph_is_cut_between_sentences_and_then_between_words() {
    assertThat(passages("One two. Three four. Five six seven eight nine ten.", 21))
        .containsExactly("One two. Three four.", "Five six seven eight", "nine ten.");
  }

  @Test
  void a_sentence_does_not_end_at_an_initial_a_number_or_an_abbreviation() {
    assertThat(
            Spans.sentences(
                "# Head\nJ. Doe paid 2.50, e.g. in coins. \"Why?\" Nobody knows:\n- one\n- two\n\n你好。再见！"))
        .containsExactly(
            "J. Doe paid 2.50, e.g. in coins.",
            "\"Why?\"",
            "Nobody knows:",
            "- one",
            "- two",
            "你好。",
            "再见！");
  }

  @Test
  void passages_of_any_text_are_bounded_whole_characters_and_leave_out_only_space() {
    List<String> pieces =
        List.of("word", "😀", " ", " ", "\n", "\r\n", ". ", "。", "# ", "X", "- ", "x".repeat(30));
    for (int seed = 0; seed < 300; seed++) {
      String text =
          new Random(seed)
              .ints(200, 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      List<String> passages = passages(text, 20);

      assertThat(passages)
          .as("seed %d", seed)
          .allMatch(
              p ->
                  !p.isBlank()
                      && p.length() <= 20
                      && StandardCharsets.UTF_8.newEncoder().canEncode(p));
      assertThat(String.join("", passages)).as("seed %d", seed).isEqualToIgnoringWhitespace(text);
    }
  }
}
