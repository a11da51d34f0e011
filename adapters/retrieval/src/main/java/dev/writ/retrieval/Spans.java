package dev.writ.retrieval;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts text into passages and sentences. The rules are our own, since the JDK's change and replay
 * needs them not to.
 */
final class Spans {
  private static final Pattern BLANK_LINE = Pattern.compile("\\n[\\h\\r]*+\\n");
  private static final Pattern HEADING = Pattern.compile("#{1,6} [^\\n]*+");

  /**
   * Where a sentence ends: at a stop that no small letter follows, before a list item, or after a
   * heading.
   */
  private static final Pattern END =
      Pattern.compile(
          "(?<!\\b\\p{Lu})[.!?][\"'”’)]?(?=\\s++(?!\\p{Ll}))|[。！？][”』」]?|\\n(?=\\h*+[-*|] )|(?m:^)#{1,6} [^\\n]*+|\\n[\\h\\r]*+\\n");

  private Spans() {}

  /** UTF-16 offsets into a text, the end excluded. */
  record Span(int start, int end) {
    String of(String text) {
      return text.substring(start, end);
    }

    int length() {
      return end - start;
    }
  }

  /**
   * Paragraphs, each with any Markdown headings before it. A long one is cut between sentences if
   * it can be.
   */
  static List<Span> passages(String text, int most) {
    List<Span> passages = new ArrayList<>();
    List<Span> paragraphs = split(text, new Span(0, text.length()), BLANK_LINE);
    int start = -1;
    for (int i = 0; i < paragraphs.size(); i++) {
      Span paragraph = paragraphs.get(i);
      start = start < 0 ? paragraph.start() : start;
      if (i == paragraphs.size() - 1 || !isHeading(paragraph.of(text))) {
        pack(text, new Span(start, paragraph.end()), most, passages);
        start = -1;
      }
    }
    return passages;
  }

  /** Without headings, which state nothing. */
  static List<String> sentences(String text) {
    return split(text, new Span(0, text.length()), END).stream()
        .map(span -> span.of(text))
        .filter(sentence -> !isHeading(sentence))
        .toList();
  }

  private static boolean isHeading(String text) {
    return HEADING.matcher(text).matches();
  }

  private static void pack(String text, Span paragraph, int most, List<Span> passages) {
    Span passage = null;
    for (Span sentence :
        paragraph.length() <= most ? List.of(paragraph) : split(text, paragraph, END)) {
      if (passage != null && sentence.end() - passage.start() > most) {
        passages.add(passage);
        passage = null;
      }
      passage = new Span(passage == null ? sentence.start() : passage.start(), sentence.end());
      while (passage.length() > most) {
        int cut = cut(text, passage.start(), passage.start() + most);
        passages.add(trim(text, passage.start(), cut));
        passage = trim(text, cut, passage.end());
      }
    }
    if (passage != null) {
      passages.add(passage);
    }
  }

  /** At the last space in the second half, or else anywhere but inside a surrogate pair. */
  private static int cut(String text, int start, int limit) {
    for (int at = limit; at - start > limit - at; at--) {
      if (Character.isWhitespace(text.charAt(at))) {
        return at;
      }
    }
    return Character.isLowSurrogate(text.charAt(limit)) ? limit - 1 : limit;
  }

  private static List<Span> split(String text, Span within, Pattern end) {
    List<Span> spans = new ArrayList<>();
    Matcher ends = end.matcher(text).region(within.start(), within.end());
    int start = within.start();
    while (ends.find()) {
      spans.add(trim(text, start, ends.end()));
      start = ends.end();
    }
    spans.add(trim(text, start, within.end()));
    spans.removeIf(span -> span.length() == 0);
    return spans;
  }

  private static Span trim(String text, int from, int to) {
    int start = from;
    int end = to;
    while (start < end && Character.isWhitespace(text.charAt(start))) {
      start++;
    }
    while (end > start && Character.isWhitespace(text.charAt(end - 1))) {
      end--;
    }
    return new Span(start, end);
  }
}
