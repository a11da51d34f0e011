package dev.writ.core.expr;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the URLs and mail addresses in a text. Where it is unsure, it finds more. */
final class Links {

  /**
   * What ends a URL. A bracket does too, so that no link can hide behind another in Markdown or
   * HTML.
   */
  private static final String REST = "[^\\s\\p{Z}<>\"'`()\\[\\]{}|]";

  private static final String NAME = "[\\p{L}\\p{M}\\p{N}\\p{Cf}_-]";

  /** Each begins only where a word does, and none backtracks, so a search takes linear time. */
  private static final Pattern START =
      Pattern.compile(
          String.join(
              "|",
              "(?<![a-z0-9+.-])[a-z0-9+.-]++:[/\\\\]{2}",
              "(?<![a-z0-9])(?:https?|ftp):",
              "(?<![\\p{L}\\p{N}_./\\\\@-])[0-9]{1,3}(?:\\.[0-9]{1,3}){3}(?::[0-9]++)?[/?]",
              "(?<![\\p{L}\\p{N}:/\\\\])//(?=" + NAME + ")",
              "(?<![\\p{L}\\p{M}\\p{N}\\p{Cf}_./\\\\@-])(?:www\\.|"
                  + NAME
                  + "++\\.[\\p{L}\\p{M}\\p{N}\\p{Cf}_.-]*+(?<=\\p{L}{2})(?::[0-9]++)?[/?])"),
          Pattern.CASE_INSENSITIVE);

  private static final Pattern TO_END = Pattern.compile(REST + "*+");

  private static final Pattern STOP = Pattern.compile("[，。、；！？」）]");

  private static final String MAILBOX = "[\\p{L}\\p{M}\\p{N}\\p{Cf}._%+!#$&=^~-]";
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?<!"
              + MAILBOX
              + ")(?=("
              + MAILBOX
              + "*+(?<=[^\\s@(])@[\\p{L}\\p{M}\\p{N}\\p{Cf}_.\\[\\]-]++))");

  private Links() {}

  static List<String> in(String text) {
    List<Integer> starts = START.matcher(text).results().map(MatchResult::start).toList();
    List<String> links = new ArrayList<>();
    for (int i = 0; i < starts.size(); i++) {
      // One inside another, as in a redirect's query, is a link of its own.
      Matcher url =
          TO_END
              .matcher(text)
              .region(starts.get(i), i + 1 < starts.size() ? starts.get(i + 1) : text.length());
      links.add(url.lookingAt() ? withoutPunctuation(withoutSentence(url.group())) : "");
    }
    for (Matcher address = ADDRESS.matcher(text); address.find(); ) {
      links.add(withoutPunctuation(address.group(1)));
    }
    return links.stream().distinct().toList();
  }

  /** Chinese and Japanese put no space after a link. In a host's name such a stop is a dot. */
  private static String withoutSentence(String url) {
    int lastSlash = url.lastIndexOf('/');
    Matcher stop = STOP.matcher(url);
    return lastSlash > url.indexOf("//") + 1 && stop.find(lastSlash)
        ? url.substring(0, stop.start())
        : url;
  }

  private static String withoutPunctuation(String link) {
    int end = link.length();
    while (end > 1 && ".,;:!?*]“”’«»」）。，！？".indexOf(link.charAt(end - 1)) >= 0) {
      end--;
    }
    return link.substring(0, end);
  }
}
