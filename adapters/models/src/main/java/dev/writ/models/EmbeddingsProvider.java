package dev.writ.models;

import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.tool.Component;
import dev.writ.tool.ToolProvider;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The manifest's {@code embeddings}, each entry of which is the tool {@code embeddings:NAME}. */
record EmbeddingsProvider(Http http) implements ToolProvider {
  @Override
  public String section() {
    return "embeddings";
  }

  /** Only the names, since what fits depends on the provider, and the tool checks that. */
  @Override
  public JsonObject settingsSchema() {
    Stream<String> shared =
        Stream.of(Transport.SETTINGS, Endpoint.OPENAI_SETTINGS, Endpoint.AZURE_SETTINGS)
            .flatMap(List::stream)
            .map(Setting::name);
    return Json.object()
        .with(
            "properties",
            Stream.concat(shared, Stream.of("provider", "dimensions"))
                .distinct()
                .collect(Collectors.toMap(name -> name, name -> JsonObject.EMPTY)));
  }

  @Override
  public Component configure(Declaration declared) {
    return Embeddings.tool(section() + ":" + declared.name(), declared.settings(), http);
  }
}
