package dev.writ.samples.answers;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.retrieval.Knowledge;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Asks the handbook some questions, and replays each answer. */
public final class Demo {
  static final List<String> QUESTIONS =
      List.of(
          "What does a late return cost?",
          "Can I wear gloves at the lathe?",
          "Is there parking for bicycles?");

  private Demo() {}

  /** Takes a question as its arguments, or asks its own. */
  public static void main(String[] args) throws IOException {
    String question = String.join(" ", args);
    Path folder = Files.createTempDirectory(Path.of("target"), "answers-");
    ask(question.isBlank() ? QUESTIONS : List.of(question), folder, System.out::println);
    System.out.println("The store and the envelopes are in " + folder.toAbsolutePath());
  }

  static void ask(List<String> questions, Path folder, Consumer<String> out) {
    Flow flow = Flow.read(Path.of("answers.yaml"));
    Component knowledge = Knowledge.sections().build();
    try (Writ writ =
        Writ.builder()
            .store(DuckDbStore.open(folder.resolve("runs")))
            .register(knowledge)
            .build()) {
      for (int i = 0; i < questions.size(); i++) {
        Run run =
            writ.start(flow, RunId.of("question-" + (i + 1)), Map.of("question", questions.get(i)))
                .await();
        if (run.status() != RunStatus.SUCCEEDED) {
          throw new IllegalStateException("Run " + run.id() + " did not succeed: " + run.failure());
        }
        Path envelope = folder.resolve(run.id() + ".writ");
        run.export(envelope);
        out.accept(questions.get(i));
        show(run.outputs(), out);
        out.accept("  Replay: " + Envelope.read(envelope).replay(knowledge).verdict());
      }
    }
  }

  private static void show(JsonObject outputs, Consumer<String> out) {
    String answer = outputs.get("answer").asText();
    (answer.isEmpty() ? "The handbook does not say." : answer)
        .lines()
        .forEach(line -> out.accept("  " + line));
    List<JsonValue> sources = outputs.get("sources").asList();
    for (int i = 0; i < sources.size(); i++) {
      out.accept("  [" + (i + 1) + "] " + sources.get(i).asObject().get("id").asText());
    }
  }
}
