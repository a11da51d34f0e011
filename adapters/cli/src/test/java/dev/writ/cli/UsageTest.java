package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest extends CliTest {
  static Set<String> commands() {
    return new Cli().parser().getSubcommands().keySet();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void every_command_describes_every_argument_and_the_exit_codes(String command) {
    assertThat(text("--help").exits(0).out()).contains("\n  " + command + " ");
    assertThat(text(command, "--help").exits(0).out())
        .contains("Usage: writ " + command, "--store", "--json", "Exit codes:", "130");
    assertThat(new Cli().parser().getSubcommands().get(command).getCommandSpec().args())
        .allSatisfy(argument -> assertThat(argument.description()).isNotEmpty());
  }

  @Test
  void help_and_version_are_documents_too() {
    assertThat(json("run", "--help").exits(0).at("help")).contains("--mode");
    assertThat(json("--version").exits(0).at("version")).isNotBlank();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      --store s | Name a command
      aprove x | Did you mean approve?
      show | 'RUN'
      show a/b | A run id has
      show r --actor me | --actor
      run f --mode observe | plan, dry-run, live, unsafe
      runs --status skipped | succeeded, failed, cancelled
      runs --limit 0 | 1 to 10,000
      reconcile r maybe | applied, not-applied, compensated
      reconcile r not-applied --result 1 | --result
      repair r | --flow
      signal r | --answer
      retry r --input a=1 | --input
      compensate r --from a | --from
      fork r --plan --actor me | --plan starts no run
      runs --store jdbc:x | must be a folder
      """)
  void a_usage_error_is_one_document_that_says_what_is_wrong(String line, String message) {
    assertThat(json((Object[]) line.split(" ")).fails(2, "invalid_use").at("error.message"))
        .contains(message);
  }

  @Test
  void an_error_for_people_goes_to_standard_error() {
    Outcome outcome = text("show").exits(2);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).contains("invalid_use", "writ show --help");
  }

  @Test
  void there_is_no_default_store() throws IOException {
    env.clear();
    assertThat(json("run", flow(Flows.ECHO)).fails(2, "invalid_use").at("error.message"))
        .contains("--store", "WRIT_STORE");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "runs",
        "show r",
        "resume r",
        "cancel r",
        "approve r",
        "deny r",
        "reconcile r applied",
        "signal r --answer 1",
        "retry r",
        "fork r --plan",
        "compensate r",
        "export r f"
      })
  void only_run_creates_a_store(String line) {
    json((Object[]) line.split(" ")).fails(2, "not_found");
    assertThat(store).doesNotExist();
  }

  @Test
  void store_and_json_may_precede_the_command_and_the_option_beats_the_variable()
      throws IOException {
    Path other = folder.resolve("other");
    assertThat(text("--json", "--store", other, "run", flow(Flows.ECHO)).exits(0).at("status"))
        .isEqualTo("succeeded");
    assertThat(other).isDirectory();
    assertThat(store).doesNotExist();
  }

  @Test
  void an_argument_that_starts_with_an_at_sign_is_not_a_file_of_arguments() throws IOException {
    json("plan", "@" + file("arguments", flow(Flows.ECHO).toString())).fails(2, "not_found");
  }
}
