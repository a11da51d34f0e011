package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Artifact;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What an agent's run stores. Each turn's request holds the whole conversation, so storing requests
 * as they are would take a hundred times the bytes for ten times the turns.
 */
final class HistoryBenchmark {
  private HistoryBenchmark() {}

  record Page(int number) {}

  static void measure(Bench bench) {
    bench.record("history", kilobytes(200) / kilobytes(20));
  }

  private static double kilobytes(int turns) {
    Agent agent =
        Agent.named("reader")
            .model(ScriptedModel.of("main", request -> reply(request, turns)))
            .instructions("Read every page, and then say so.")
            .tools(Tool.read("page", Page.class, HistoryBenchmark::text))
            .maxTurns(turns);
    Store store = Store.inMemory();
    try (Writ writ = Writ.builder().store(store).register(agent).build()) {
      Run run = writ.start(agent, RunId.of("reading"), "Begin at page 1.").await();
      Bench.expect("The run " + run.failure(), RunStatus.SUCCEEDED, run.status());
      Bench.expect("Calls to the model and the tool", 2 * turns - 1, run.effects().size());
      long bytes =
          store.journal().read(run.tenant(), run.id()).stream()
                  .mapToLong(entry -> entry.body().getBytes(StandardCharsets.UTF_8).length)
                  .sum()
              + run.artifacts().stream().mapToLong(Artifact::size).sum();
      return Bench.show("a run of " + turns + " turns", (double) bytes / 1000, "KB");
    }
  }

  private static Message reply(ModelRequest request, int turns) {
    long turn =
        1 + request.messages().stream().filter(m -> m.role() == Message.Role.ASSISTANT).count();
    return turn == turns
        ? Message.assistant("I have read them.", List.of())
        : Message.assistant(
            "Reading page " + turn + ".",
            List.of(new RequestedCall("call_" + turn, "page", "{\"number\": " + turn + "}")));
  }

  /** About a kilobyte that no other page has. */
  private static String text(Page page) {
    return IntStream.range(0, 4)
        .mapToObj(part -> Notes.text(4 * page.number() + part))
        .collect(Collectors.joining("\n"));
  }
}
