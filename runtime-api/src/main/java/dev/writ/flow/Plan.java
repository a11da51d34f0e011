package dev.writ.flow;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.tool.EffectKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A compiled flow: what it would do and what it needs. Immutable. A plan does not say that anything
 * ran or was authorised.
 */
public interface Plan {
  /** The flow's name. */
  String name();

  /** Identifies the manifest and the signatures of its tools, however the manifest was written. */
  String digest();

  /** The JSON Schema of each input. */
  Map<String, JsonValue> inputs();

  /**
   * Checks inputs as starting a run would, and returns them with their defaults filled in.
   *
   * @throws dev.writ.error.WritException {@code invalid_input}, with every problem
   */
  JsonObject bind(JsonObject given);

  /** The steps, each after those that it needs. */
  List<Node> steps();

  /** Each tool that a step can call, with its kind of effect. */
  Map<String, EffectKind> tools();

  /**
   * Each model that a step can call, by its name, with its id at its provider or {@code scripted}.
   */
  Map<String, String> models();

  /** What a run may spend. */
  Budget budget();

  /** The manifest's own grants and rules. The host's ceiling may narrow them. */
  Policy policy();

  /** The manifest in normal form and the signatures: the document that the digest covers. */
  JsonObject toJson();

  /** One step of a plan. */
  interface Node {
    /** The step's id. */
    String id();

    /** What the step uses. */
    String uses();

    /** The steps that it waits for. */
    List<String> needs();

    /** The text of its {@code when}, if it has one. */
    Optional<String> condition();

    /** The tools that it can call. */
    List<String> tools();

    /**
     * The {@code deny} and {@code ask} rules that can apply to those tools, described for people.
     */
    List<String> rules();
  }
}
