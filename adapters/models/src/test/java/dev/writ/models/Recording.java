package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.writ.models.Stub.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** One recorded exchange. The request is missing where only a reply was recorded. */
record Recording(JsonNode request, Answer answer) {
  static Path corpus(String folder) {
    return Path.of(System.getProperty("writ.corpus"), folder);
  }

  static List<Recording> read(Path file) throws IOException {
    String name = file.getFileName().toString();
    String text = Files.readString(file);
    if (name.endsWith(".yaml")) {
      JsonNode cassette =
          Trees.MAPPER.valueToTree(new Load(LoadSettings.builder().build()).loadFromString(text));
      return cassette.path("interactions").valueStream().map(Recording::of).toList();
    }
    if (name.endsWith(".chunks.txt")) {
      text = text.lines().map(line -> "data: " + line + "\n\n").collect(Collectors.joining());
    }
    // The one error that was recorded without its status is a spent quota.
    int status = name.endsWith(".json") && Trees.read(text).hasNonNull("error") ? 429 : 200;
    return List.of(new Recording(MissingNode.getInstance(), answer(status, text)));
  }

  private static Recording of(JsonNode interaction) {
    JsonNode response = interaction.path("response");
    return new Recording(
        interaction.at("/request/parsed_body"),
        answer(
            response.at("/status/code").asInt(),
            response.has("parsed_body")
                ? response.path("parsed_body").toString()
                : response.at("/body/string").asText()));
  }

  private static Answer answer(int status, String body) {
    return Answer.of(
        status, body.strip().startsWith("{") ? "application/json" : "text/event-stream", body);
  }

  boolean isStream() {
    return !answer.body().strip().startsWith("{");
  }

  /** The whole reply, or each of its events. */
  List<JsonNode> documents() {
    return isStream()
        ? answer
            .body()
            .lines()
            .filter(line -> line.startsWith("data: {"))
            .map(line -> Trees.read(line.substring(6)))
            .toList()
        : List.of(Trees.read(answer.body()));
  }
}
