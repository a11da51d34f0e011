package dev.writ.manual;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page, by its path from the root. */
record Page(String path, String text) {
  private static final Pattern FENCED =
      Pattern.compile("(?ms)^[ >]*(`{3,}|~{3,}) *([^\n]*)\n(.*?)(?:^[ >]*\\1$|\\z)");

  /**
   * A fenced block.
   *
   * @param kind what follows the fence: a language, and perhaps a word on how to check it
   */
  record Block(Page page, int line, String kind, String text) {
    /** The file that the sentence before it names, as in "Save it as `a.json`:". */
    Optional<String> file() {
      Stream<String> sentence = page.text().lines().skip(Math.max(0, line - 3)).limit(1);
      return sentence.flatMap(words -> Repository.find(words, " as `(\\S+)`:$").stream()).findAny();
    }

    @Override
    public String toString() {
      return page + ":" + line;
    }
  }

  static Page of(String path) {
    return new Page(path, Repository.read(path));
  }

  /** The README, the manual and the samples' READMEs. */
  static Stream<Page> all() {
    return Repository.files("README\\.md|docs/.*\\.md|samples/[^/]+/README\\.md").map(Page::of);
  }

  boolean isGuide() {
    return path.startsWith("docs/guides/");
  }

  /** A name that suits a folder and a Java package, such as {@code docs_shell_commands}. */
  String name() {
    return path.replace(".md", "").replaceAll("\\W", "_").toLowerCase(Locale.ROOT);
  }

  List<Block> blocks() {
    return FENCED
        .matcher(text)
        .results()
        .map(
            match -> {
              int line = (int) text.substring(0, match.start()).lines().count() + 1;
              return new Block(this, line, match.group(2), match.group(3));
            })
        .toList();
  }

  List<Block> blocks(String kind) {
    return blocks().stream().filter(block -> block.kind().equals(kind)).toList();
  }

  /** The first group of each match outside the blocks. */
  List<String> find(String pattern) {
    return Repository.find(FENCED.matcher(text).replaceAll(""), pattern);
  }

  /** The anchors that GitHub gives its headings. */
  List<String> anchors() {
    return find("^#+ (.+)").stream()
        .map(heading -> heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
        .map(heading -> heading.replace(' ', '-'))
        .toList();
  }

  @Override
  public String toString() {
    return path;
  }
}
