package dev.writ.samples.assistant;

import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.service.AiServices;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.Failure;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.langchain4j.GovernedChatModel;
import dev.writ.langchain4j.LangChain4j;
import dev.writ.model.Model;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import java.nio.file.Path;
import java.util.Map;

/**
 * Runs the AI Service inside a step. Run it again with the same folder, and it goes on where it
 * was.
 */
public final class Assistant {
  private static final Flow FLOW =
      Flow.builder("booking")
          .input("wish", String.class)
          .budget(Budget.unlimited().limit(Budget.MODEL_CALLS, 10))
          .step("chat", "concierge", step -> step.with("${{ inputs.wish }}"))
          .output("answer", "${{ steps.chat.output }}")
          .build();

  private Assistant() {}

  /**
   * Takes a folder, the base URL of an OpenAI-compatible API, a model and a wish. The key is in
   * {@code MODEL_KEY}.
   */
  public static void main(String[] args) {
    if (args.length != 4) {
      System.err.println("Usage: Assistant FOLDER BASE_URL MODEL WISH");
      System.exit(2);
    }
    Path folder = Path.of(args[0]);
    Step<String> concierge =
        concierge(args[1], args[2], new Restaurant(folder.resolve("bookings.txt")));
    try (Writ writ =
        Writ.builder()
            .store(DuckDbStore.open(folder.resolve("runs")))
            .register(concierge)
            .build()) {
      Run run = writ.start(FLOW, RunId.of("booking"), Map.of("wish", args[3])).await();
      run.export(folder.resolve("booking.writ"));
      System.out.println(
          run.status()
              + ": "
              + run.failure().map(Failure::message).orElse(run.outputs().toString()));
    }
  }

  static Step<String> concierge(String baseUrl, String modelName, Restaurant restaurant) {
    Model model =
        LangChain4j.model(
            "main",
            OpenAiChatModel.builder()
                .baseUrl(baseUrl)
                .apiKey(System.getenv("MODEL_KEY"))
                .modelName(modelName)
                .maxRetries(0)
                .build());
    Component free = LangChain4j.tool(restaurant, "freeTables", EffectKind.READ);
    Component book = LangChain4j.tool(restaurant, "book", EffectKind.ONCE);
    return Step.of(
            "concierge",
            String.class,
            (wish, context) -> {
              GovernedChatModel governed = GovernedChatModel.of(context, model, free, book);
              return AiServices.builder(Concierge.class)
                  .chatModel(governed)
                  .tools(governed.tools())
                  .build()
                  .chat(wish);
            })
        .tools(model, free, book);
  }
}
