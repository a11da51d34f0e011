package dev.writ.core.policy;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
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

  /** The same for a summary, and for a note on a turn that broke off. */
  public static final String NOTE = "This message is not from the user. ";

  /** Of a message in the user's role that holds other text too: the parts that the user wrote. */
  public static final String WRITTEN = "written";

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
                    inUsersRole(message).stream()
                        .flatMap(
                            text ->
                                Texts.within(
                                    message.asObject().find(WRITTEN).orElse(Json.from(text)),
                                    false)));
    return Stream.concat(
        prompts.stream()
            .flatMap(path -> path.in(inputs).stream())
            .flatMap(value -> Texts.within(value, false)),
        earlier);
  }

  /** The text of a message in the user's role, unless Writ itself sent it. */
  private static Optional<String> inUsersRole(JsonValue message) {
    return message instanceof JsonObject fields
            && Json.from("user").equals(fields.members().get("role"))
        ? fields
            .find("text")
            .flatMap(Texts::of)
            .filter(text -> Stream.of(CORRECTION, REJECTION, NOTE).noneMatch(text::startsWith))
        : Optional.empty();
  }

  /**
   * A run's conversation, for the run that continues it. A prompt that was not wholly the user's
   * says which parts were, or the next run would trust a tool's result that stood in it.
   */
  public JsonArray marking(JsonArray conversation, JsonObject inputs) {
    Set<String> own = texts(inputs).collect(Collectors.toCollection(LinkedHashSet::new));
    return JsonArray.of(
        conversation.items().stream()
            .map(
                message ->
                    inUsersRole(message)
                        .filter(text -> !own.contains(text))
                        .<JsonValue>map(
                            text ->
                                message
                                    .asObject()
                                    .with(WRITTEN, own.stream().filter(text::contains).toList()))
                        .orElse(message))
            .toList());
  }
}
