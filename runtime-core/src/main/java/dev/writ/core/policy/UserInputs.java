package dev.writ.core.policy;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which of a run's inputs a user wrote to an agent. A prompt can also hold a tool's result or a
 * model's text, and those are not the user's.
 *
 * @param prompts the paths that go into an agent's prompt
 * @param conversations those that are an agent's earlier messages
 */
public record UserInputs(List<ValuePath> prompts, List<ValuePath> conversations) {

  /**
   * How the messages begin that Writ itself sends a model in the user's role. They quote the model.
   * Recorded requests hold them, so they can never change.
   */
  public static final String CORRECTION = "That answer cannot be used. ";

  public static final String REJECTION = "That answer did not pass verification.";

  /**
   * Only the inputs that an agent alone has, since a manifest must not choose what a ceiling
   * trusts.
   */
  public UserInputs forHost() {
    return new UserInputs(named(prompts, "prompt"), named(conversations, "messages"));
  }

  private static List<ValuePath> named(List<ValuePath> paths, String input) {
    return paths.stream().filter(path -> path.keys().indexOf(input) == 0).toList();
  }

  Stream<String> texts(JsonObject inputs) {
    Stream<String> earlier =
        conversations.stream()
            .flatMap(path -> path.in(inputs).stream())
            .flatMap(
                message ->
                    message instanceof JsonObject fields
                            && Json.from("user").equals(fields.members().get("role"))
                        ? fields.find("text").flatMap(Texts::of).stream()
                        : Stream.empty())
            .filter(text -> !text.startsWith(CORRECTION) && !text.startsWith(REJECTION));
    return Stream.concat(
        prompts.stream()
            .flatMap(path -> path.in(inputs).stream())
            .flatMap(value -> Texts.within(value, false)),
        earlier);
  }
}
