package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of file that people write gives the same result however their editor saved it. */
class SavedFilesTest extends CliTest {
  private static final String GREETING = "Günaydın, 世界, שלום 🙂";
  private static final String FLOW =
      """
      writ: 1
      name: greet
      steps:
        - id: say
          uses: value
          with: |
            %s
            Goodbye
      outputs:
        said: ${{ steps.say.output }}
      """
          .formatted(GREETING);

  enum Editor {
    NOTEPAD(StandardCharsets.UTF_8, "\uFEFF", "\r\n"),
    POWERSHELL(StandardCharsets.UTF_16LE, "\uFEFF", "\r\n"),
    BIG_ENDIAN(StandardCharsets.UTF_16BE, "\uFEFF", "\n");

    private final Charset charset;
    private final String mark;
    private final String lineEnd;

    Editor(Charset charset, String mark, String lineEnd) {
      this.charset = charset;
      this.mark = mark;
      this.lineEnd = lineEnd;
    }

    /** Saves the file again, with blank lines at its end. */
    Path save(Path file) throws IOException {
      String text = Files.readString(file) + "\n\n";
      return Files.writeString(file, mark + text.replace("\n", lineEnd), charset);
    }
  }

  @BeforeEach
  void workInAFolderWithSpaces() throws IOException {
    folder = Files.createDirectory(folder.resolve("My Flows (2)"));
  }

  @ParameterizedTest
  @EnumSource
  void a_manifest_has_the_same_plan_and_text(Editor editor) throws IOException {
    Path flow = flow(FLOW);
    String plan = json("plan", flow).exits(0).out();

    assertThat(json("plan", editor.save(flow)).out()).isEqualTo(plan);
    assertThat(json("run", flow).exits(0).at("outputs.said")).isEqualTo(GREETING + "\nGoodbye\n");
  }

  @ParameterizedTest
  @EnumSource
  void a_policy_keeps_its_first_rule(Editor editor) throws IOException {
    Path policy = editor.save(file("policy.yaml", "deny: [tool:process.run]\ncommands: [sh]\n"));

    assertThat(json("run", flow(Flows.PAY), "--policy", policy).fails(4, "denied").out())
        .contains("tool:process.run");
  }

  @ParameterizedTest
  @EnumSource
  void a_contract_forbids_the_same_command(Editor editor) throws IOException {
    String contract =
        "objective: Düzelt\nauthorization:\n  forbidden:\n    - command-prefix:echo 世界\n";
    stdin =
        "\uFEFF{\"event\":\"call\",\"id\":\"1\",\"tool\":\"bash\",\"input\":{\"command\":\"echo 世界\"}}\r\n\r\n";

    Outcome outcome =
        json("guard", "--contract", editor.save(file("contract.yaml", contract)), "--id", "task");

    assertThat(outcome.exits(0).at("decision")).isEqualTo("deny");
    assertThat(outcome.at("rule")).contains("echo 世界");
  }

  @ParameterizedTest
  @EnumSource
  void transcripts_keep_every_conversation(Editor editor) throws IOException {
    Path transcripts = editor.save(file("chats.jsonl", transcripts()));
    Path policy = file("policy.yaml", "deny: [{tool: say, when: \"input.text == '世界'\"}]");

    Outcome outcome = json("observe", transcripts, "--policy", policy).exits(0);

    assertThat(List.of(outcome.at("runs"), outcome.at("allow"), outcome.at("deny")))
        .containsExactly("2", "1", "1");
  }

  @Test
  void a_role_that_is_spelt_otherwise_is_refused_and_not_skipped() throws IOException {
    Path transcripts = file("chats.jsonl", transcripts().replace("assistant", "Assistant"));

    assertThat(json("observe", transcripts).fails(2, "invalid_input").at("error.message"))
        .contains("chats.jsonl:1", "Message 1", "assistant");
  }

  @Test
  void an_input_that_a_shell_read_from_a_file_is_still_json() throws IOException {
    Path flow = flow(Flows.ECHO.replace("{type: string, default: hello}", "{}"));

    assertThat(
            json("run", flow, "--input", "text=\uFEFF{\"to\": \"René\"}\r").at("outputs.said.to"))
        .isEqualTo("René");
  }

  @Test
  void a_text_that_a_shell_read_from_a_file_loses_its_mark() throws IOException {
    assertThat(json("run", flow(Flows.ECHO), "--input", "text=\uFEFFA-17").at("outputs.said"))
        .isEqualTo("A-17");
  }

  private static String transcripts() {
    String line =
        """
        [{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "say", "arguments": "{\\"text\\": \\"%s\\"}"}}]}]
        """;
    return line.formatted("世界") + line.formatted("world");
  }

  @ParameterizedTest
  @EnumSource
  void keys_sign_and_verify_an_envelope_that_was_saved_again(Editor editor) throws Exception {
    KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    Path envelope = folder.resolve("run 1.writ");
    json("run", flow(FLOW), "--id", "r1").exits(0);
    json("export", "r1", envelope, "--sign", editor.save(pem("key.pem", keys.getPrivate())))
        .exits(0);

    Path trusted = editor.save(pem("key.pub", keys.getPublic()));
    Outcome replay = json("replay", editor.save(envelope), "--trust", trusted);

    assertThat(replay.exits(0).at("verdict")).isEqualTo("acceptable");
  }

  @ParameterizedTest
  @EnumSource
  void a_lock_file_still_holds_its_pack_to_the_digest(Editor editor) throws IOException {
    Files.createDirectory(folder.resolve("review"));
    file("review/pack.yaml", "{writ: 1, name: review, version: 1.0.0}");
    Path flow = flow(FLOW + "packs: {review: {path: review}}\n");
    json("lock", flow).exits(0);

    editor.save(folder.resolve("flow.yaml.lock"));

    json("plan", flow, "--locked").exits(0);
    file("review/notes.md", "Changed");
    assertThat(json("plan", flow, "--locked").exits(2).at("error.message")).contains("review");
  }

  @ParameterizedTest
  @EnumSource
  void a_token_file_may_begin_with_a_comment(Editor editor) throws IOException {
    Path tokens = file("tokens", "# Who may do what\nÇağla default approver t1\nana default t2\n");

    Outcome outcome = json("serve", "--tokens", editor.save(tokens)).fails(2, "invalid_input");

    assertThat(outcome.at("error.message")).contains("tokens:3:");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"plan", "observe", "verify", "serve --tokens", "guard --id r1 --contract"})
  void a_windows_code_page_is_refused_and_not_misread(String command) throws IOException {
    Path file = folder.resolve("saved.txt");
    Files.writeString(file, "René default approver t1\n", Charset.forName("windows-1252"));

    Outcome outcome = json(Stream.concat(Stream.of(command.split(" ")), Stream.of(file)).toArray());

    assertThat(outcome.exit()).isNotZero();
    assertThat(outcome.at("error.message")).contains("saved.txt", "UTF-8");
  }
}
