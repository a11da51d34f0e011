package dev.writ.core.event;

import dev.writ.run.Artifact;
import java.util.List;

/** An artifact in a run's history. */
public record ArtifactValue(
    String digest, String name, long size, String step, List<String> parents) implements Artifact {
  public ArtifactValue of(String otherStep, List<String> otherParents) {
    return new ArtifactValue(digest, name, size, otherStep, otherParents);
  }
}
