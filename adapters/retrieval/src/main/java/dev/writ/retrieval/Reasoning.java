package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Reasoner;
import dev.writ.knowledge.ReasoningRequest;
import dev.writ.model.Model;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * Makes the step {@code reasoning:NAME}, which turns a {@code question} and {@code evidence} into
 * {@code claims} that the baseline rules verify. Its {@code answer} is only their statements, each
 * with the numbers of its {@code sources}.
 */
public final class Reasoning {
  static final String SECTION = "reasoning";

  static final JsonObject SETTINGS =
      Settings.object(
          Map.of(
              "language", Settings.oneOf(Languages.CODES),
              "model", Settings.WORDS,
              "instructions", Settings.TEXT,
              "maxOutputTokens", Settings.whole(1, Integer.MAX_VALUE),
              "reasoner", Settings.WORDS));

  private static final int OUTPUT_TOKENS = 4096;

  private static final JsonObject INPUT =
      Settings.object(
          Map.of(
              "question",
              Settings.QUERY,
              "evidence",
              Settings.list(Evidence.schema()).with("maxItems", 1000)),
          "question",
          "evidence");

  private static final JsonObject OUTPUT =
      Settings.object(
          Map.of(
              "answer",
              Settings.TEXT,
              "claims",
              Settings.list(Settings.OBJECT),
              "sources",
              Settings.list(Settings.OBJECT)),
          "answer",
          "claims",
          "sources");

  private record Request(String question, List<Evidence> evidence) implements ReasoningRequest {}

  private Reasoning() {}

  /**
   * Quotes up to three sentences that share the most terms with the question. It needs no model,
   * and understands nothing.
   *
   * <p>A sentence must hold at least 30% of the question's terms, and that share is its confidence.
   *
   * @param language a code such as {@code en}, or {@code und} for no stemming
   */
  public static Step<JsonValue> extractive(String name, String language) {
    return of(name, new ExtractiveReasoner(Languages.check(language)));
  }

  /**
   * Asks a model, once and only if there is evidence.
   *
   * <p>A reply that is not claims fails with {@code invalid_output}. A manifest's settings are
   * {@code model}, {@code instructions} and {@code maxOutputTokens}.
   */
  public static Step<JsonValue> withModel(String name, Model model) {
    return withModel(name, model, "", OUTPUT_TOKENS);
  }

  /**
   * Like {@link #withModel(String, Model)}, with more instructions and a limit other than 4,096
   * tokens.
   */
  public static Step<JsonValue> withModel(
      String name, Model model, String instructions, int maxOutputTokens) {
    Settings.between(1, Integer.MAX_VALUE, "maxOutputTokens", maxOutputTokens);
    return of(
        name,
        new ModelReasoner(
            model.name(),
            requireNonNull(instructions, "instructions"),
            maxOutputTokens,
            List.of(model)));
  }

  /**
   * Uses a reasoner of the host's.
   *
   * <p>It is step code, so a replay runs it again.
   */
  public static Step<JsonValue> of(String name, Reasoner reasoner) {
    return Step.of(
            SECTION + ":" + Settings.name(name),
            INPUT,
            (input, context) -> {
              Request request =
                  new Request(
                      input.asObject().get("question").asText(),
                      Refusals.ofInput(() -> Evidence.in(input)));
              return output(reasoner.reason(request, context), request.evidence());
            })
        .description("Answers a question from evidence, with claims that cite it.")
        .returns(OUTPUT)
        .version(reasoner.version())
        .tools(reasoner.tools().toArray(Component[]::new));
  }

  static Step<JsonValue> read(
      String name, JsonObject settings, Function<String, Reasoner> reasoners) {
    Set<String> given = settings.members().keySet();
    if (given.equals(Set.of("reasoner"))) {
      return of(name, reasoners.apply(settings.get("reasoner").asText()));
    } else if (Set.of("language").containsAll(given)) {
      return extractive(name, Settings.text(settings, "language").orElse(Languages.ANY));
    } else if (!given.contains("model")
        || !Set.of("model", "instructions", "maxOutputTokens").containsAll(given)) {
      throw Settings.invalid(
          "Give a 'model' with any 'instructions' and 'maxOutputTokens', or the host's 'reasoner', or a 'language' for the extractive one. Found %s.",
          given);
    }
    ModelReasoner reasoner =
        new ModelReasoner(
            settings.get("model").asText(),
            Settings.text(settings, "instructions").orElse(""),
            Settings.number(settings, "maxOutputTokens").orElse(OUTPUT_TOKENS),
            List.of());
    return of(name, reasoner).calls(reasoner.toolName());
  }

  /**
   * The sources are not called {@code evidence}, or this step would vouch for whatever it was
   * given.
   */
  private static JsonObject output(List<Claim> claims, List<Evidence> evidence) {
    Map<String, Evidence> given = new HashMap<>();
    evidence.forEach(passage -> given.putIfAbsent(passage.id(), passage));
    List<Evidence> cited = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    for (Claim claim : claims) {
      StringBuilder line = new StringBuilder(claim.statement());
      for (Evidence passage :
          claim.citations().stream()
              .map(citation -> given.get(citation.evidence()))
              .filter(Objects::nonNull)
              .distinct()
              .toList()) {
        if (!cited.contains(passage)) {
          cited.add(passage);
        }
        line.append(" [").append(cited.indexOf(passage) + 1).append(']');
      }
      lines.add(line.toString());
    }
    return Json.object()
        .with("answer", String.join("\n", lines))
        .with("claims", claims)
        .with(
            "sources", cited.stream().map(passage -> passage.toJson().with("text", null)).toList());
  }
}
