package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.RetrievalReply;
import dev.writ.knowledge.RetrievalRequest;
import dev.writ.knowledge.Retriever;
import dev.writ.policy.Authority;
import dev.writ.policy.Dataset;
import dev.writ.policy.Secret;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import dev.writ.verify.Evidence;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The step {@code retrieval:NAME} and its tool {@code retrieval:NAME/search}.
 *
 * <p>A tool cannot call a tool, so the step carries vectors between the embedder and the retriever,
 * and each crosses the gate. The contract is enforced inside the tool: verification trusts whatever
 * evidence a tool returns, so what breaks the contract must never become a result.
 */
record RetrievalStep(
    String name, Contract contract, Ranking ranking, Retriever retriever, Library library) {
  /** A run holds every vector that it saw, at about 100 bytes a number. */
  private static final long MAX_NUMBERS = 2_000_000;

  private static final JsonObject FOUND =
      Settings.object(
          Map.of(
              "evidence",
              Settings.list(Evidence.schema()),
              "contract",
              Settings.OBJECT,
              "skipped",
              Settings.list(Settings.TEXT)),
          "evidence",
          "contract",
          "skipped");

  private static final int MAX_SKIPPED = 20;

  private record Request(
      Dataset dataset,
      String index,
      String text,
      Optional<Embedding> embedding,
      int topK,
      List<String> scope,
      Map<String, Embedding> embedded)
      implements RetrievalRequest {}

  Step<JsonValue> step(String description) {
    JsonObject asked =
        Json.object()
            .with("query", Settings.QUERY.with("description", "What to look for, in plain words"))
            .with(
                "topK",
                Settings.whole(1, contract.topK())
                    .with("description", "How many passages to return at most"))
            .with("scope", Scope.SCHEMA.with("description", "Search only these files and folders"));
    JsonObject vectors =
        asked
            .with("vector", Settings.VECTOR)
            .with(
                "embedded",
                Settings.object(
                    Map.of(
                        "texts",
                        Settings.list(Settings.TEXT),
                        "vectors",
                        Settings.list(Settings.VECTOR)),
                    "texts",
                    "vectors"));
    String version = contract.toJson().digest();
    Tool<JsonValue> tool =
        Tool.of(
                toolName(),
                EffectKind.READ,
                Settings.object(
                    (contract.space().isPresent() ? vectors : asked).members(), "query"),
                this::search)
            .version(version)
            .actions("retrieve")
            .secrets(retriever.secrets().toArray(Secret[]::new))
            .resolver(new Declared(contract.dataset()))
            .simulate(
                input ->
                    found(
                        List.of(Evidence.of("simulated", "simulated", "simulated")),
                        contract.toJson(),
                        List.of()));
    return ranking.serving(
        Step.of(name, Settings.object(asked.members(), "query"), this::execute)
            .description(description)
            .returns(FOUND)
            .version(version),
        tool);
  }

  private String toolName() {
    return name + "/search";
  }

  private JsonValue execute(JsonValue input, StepContext context) {
    Refusals.ofInput(() -> contract.narrowed(input));
    JsonObject request = ranking.withVector(input.asObject(), context);
    JsonValue reply = context.call(toolName(), request);
    long numbers = 0;
    for (List<String> needed = Settings.texts(reply, "needed");
        !needed.isEmpty();
        needed = Settings.texts(reply, "needed")) {
      Embedder embedder = ranking.embedder().orElseThrow();
      // A batch counts as a full one, which also bounds a retriever that never has enough.
      numbers += (long) RetrievalReply.MAX_NEEDED * Math.max(128, embedder.space().dimensions());
      if (numbers > MAX_NUMBERS) {
        throw ToolException.notApplied(
                "%s has embedded as many passages as one step may, and more remain. Another run goes on from here, in this process or where vectors are kept in a folder."
                    .formatted(name))
            .withCode(ErrorCode.LIMIT_EXCEEDED);
      }
      reply =
          context.call(
              toolName(),
              request.with(
                  "embedded", Map.of("texts", needed, "vectors", embedder.embed(needed, context))));
    }
    return reply;
  }

  private JsonValue search(JsonValue input, ToolCall call) throws Exception {
    Dataset dataset = new Declared(contract.dataset()).in(call.authority());
    Contract terms = Refusals.ofInput(() -> contract.narrowed(input));
    Documents documents = documents(dataset, call);
    RetrievalReply reply =
        retriever.retrieve(
            new Request(
                dataset,
                contract.index(),
                input.asObject().get("query").asText(),
                ranking.vectorIn(input),
                terms.topK(),
                terms.scope().paths(),
                embedded(input)),
            call);
    if (!reply.needed().isEmpty()) {
      if (contract.space().isEmpty()) {
        throw Contract.broken(
            "The retriever asked for vectors, and the contract names no embedding model.");
      }
      return Json.object().with("needed", reply.needed());
    }
    JsonObject inForce = contract.toJson(dataset);
    return found(
        terms.admit(reply, dataset, documents, inForce.get("id")), inForce, documents.skipped());
  }

  private Documents documents(Dataset dataset, ToolCall call) {
    try {
      return library.documents(dataset, contract.scope());
    } catch (ToolException e) {
      throw e;
    } catch (WritException e) {
      // Of the errors in reading a dataset, only this one names no path of the host's.
      throw e.code().equals(ErrorCode.DATASET_CHANGED)
          ? ToolException.notApplied(e.failure().message()).withCode(e.code())
          : Refusals.ofHost("Dataset " + dataset.id(), e, call);
    }
  }

  private Map<String, Embedding> embedded(JsonValue input) {
    JsonValue given = input.asObject().find("embedded").orElse(JsonObject.EMPTY);
    List<String> texts = Settings.texts(given, "texts");
    List<JsonValue> vectors = Settings.items(given, "vectors");
    if (texts.size() != vectors.size()) {
      throw Contract.broken("There are %s vectors for %s texts.", vectors.size(), texts.size());
    }
    Map<String, Embedding> embedded = new HashMap<>();
    for (int i = 0; i < texts.size(); i++) {
      embedded.put(texts.get(i), Vectors.fromJson(contract.space().orElseThrow(), vectors.get(i)));
    }
    return Map.copyOf(embedded);
  }

  private static JsonObject found(
      List<Evidence> evidence, JsonObject contract, List<String> skipped) {
    return Json.object()
        .with("evidence", evidence)
        .with("contract", contract)
        .with("skipped", skipped.stream().limit(MAX_SKIPPED).toList());
  }

  /** Refuses the start of a run whose manifest does not declare the dataset. */
  private record Declared(String dataset) implements Resolver<JsonValue> {
    Dataset in(Authority authority) {
      return authority
          .dataset(dataset)
          .orElseThrow(
              () ->
                  new WritException(
                      ErrorCode.NOT_FOUND,
                      "The flow has no dataset '%s' to retrieve from. Declare it under 'datasets'."
                          .formatted(dataset)));
    }

    @Override
    public void preflight(JsonValue with, Authority authority) {
      in(authority);
    }

    @Override
    public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
      in(authority);
      return input;
    }
  }
}
