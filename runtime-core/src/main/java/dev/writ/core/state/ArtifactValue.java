package dev.writ.core.state;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Artifact;
import java.util.List;

/** An artifact in a run's history. */
public record ArtifactValue(
    String digest, String name, long size, String step, List<String> parents) implements Artifact {
  JsonObject toJson() {
    return Json.object()
        .with("digest", digest)
        .with("name", name)
        .with("size", size)
        .with("parents", parents);
  }

  static ArtifactValue fromJson(String step, JsonObject json) {
    return new ArtifactValue(
        json.get("digest").asText(),
        json.get("name").asText(),
        json.get("size").asLong(),
        step,
        Fields.texts(json, "parents"));
  }
}
