package dev.writ.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.cli.CommandLines;
import dev.writ.manual.Page.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks shell examples without running them. */
final class Shell {
  private static final String TOKEN = "(#.*|[\n;|&<>]+|(?:'[^']*'|\"[^\"]*\"|[^\\s;|&<>])+)";

  private Shell() {}

  static void check(Block block) throws Exception {
    Process bash = new ProcessBuilder("bash", "-n", "-c", block.text()).start();
    assertThat(bash.errorReader().lines()).isEmpty();
    assertThat(bash.waitFor()).isZero();

    for (List<String> words : commands(block.text())) {
      List<String> arguments = words.subList(1, words.size());
      switch (words.get(0)) {
        case "writ" -> CommandLines.parser().parseArgs(arguments.toArray(String[]::new));
        case "mvn" -> maven(arguments);
        default -> {}
      }
      words.stream()
          .filter(word -> word.matches("(\\.ci|adapters|samples|testkit)/[\\w./-]+"))
          .map(path -> path.replaceAll("/target(/.*)?", ""))
          .forEach(path -> assertThat(Repository.ROOT.resolve(path)).exists());
    }
  }

  /** The words of each simple command, without its leading assignments. Nothing is expanded. */
  static List<List<String>> commands(String script) {
    List<List<String>> commands = new ArrayList<>();
    List<String> words = new ArrayList<>();
    for (String token : Repository.find(script.replace("\\\n", " ") + "\n", TOKEN)) {
      if (token.matches("#.*|[\n;|&<>]+")) {
        if (!words.isEmpty()) {
          commands.add(List.copyOf(words));
        }
        words.clear();
      } else if (!words.isEmpty() || !token.matches("\\w+=.*")) {
        words.add(token.replaceAll("'([^']*)'|\"([^\"]*)\"", "$1$2"));
      }
    }
    return commands;
  }

  /** Maven only warns of an unknown profile, and these commands let an unknown test pass. */
  private static void maven(List<String> arguments) {
    String poms =
        Repository.files("(.*/)?pom\\.xml").map(Repository::read).collect(Collectors.joining());
    assertThat(values(arguments, "-P")).isSubsetOf(Repository.find(poms, "<id>(.*)</id>"));
    assertThat(values(arguments, "-pl "))
        .isSubsetOf(Repository.find(poms, "<module>(.*)</module>"));
    for (String test : values(arguments, "-Dtest=")) {
      assertThat(
              Repository.files(".*/" + test.replaceAll("#.*", "").replace("*", ".*") + "\\.java"))
          .as("the class of %s", test)
          .isNotEmpty();
    }
  }

  private static List<String> values(List<String> arguments, String option) {
    return Repository.find(" " + String.join(" ", arguments), " " + option + "(\\S+)").stream()
        .flatMap(list -> Stream.of(list.split(",")))
        .toList();
  }
}
