package dev.writ.flow;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A compiled flow: what it would do and what it needs. Immutable. A plan does not say that anything
 * ran or was authorised.
 */
@ImplementedByWrit
public interface Plan {
  /** The flow's name. */
  String name();

  /**
   * Identifies the manifest and the signatures of its tools, however the manifest was written.
   *
   * <p>The format, comments, the order of keys, defaults that are written out, the spelling of a
   * duration and whether a sub-flow is inline or in a file do not change it.
   */
  String digest();

  /** The JSON Schema of each input. */
  Map<String, JsonValue> inputs();

  /** The schema of each value that a run's context must have, unless that has a default. */
  Map<String, JsonValue> context();

  /**
   * Checks inputs as starting a run would, and returns them with their defaults filled in.
   *
   * @throws dev.writ.error.WritException {@code invalid_input}, with every problem
   */
  JsonObject bind(JsonObject given);

  /** The steps, each after those that it needs. */
  List<Node> steps();

  /**
   * Each tool that a step can call, with its kind of effect: {@code read}, {@code idempotent},
   * {@code keyed} or {@code once}.
   */
  Map<String, String> tools();

  /**
   * Each model that a step can call, by its name, with its id at its provider or {@code scripted}.
   */
  Map<String, String> models();

  /** What a run may spend. */
  Budget budget();

  /** The verification policy with its defaults filled in, and its {@code fingerprint}. */
  JsonObject verification();

  /** The most that a run can do. */
  WorstCase worstCase();

  /** The manifest's own grants and rules. The host's ceiling may narrow them. */
  Policy policy();

  /** The manifest in normal form and the signatures: the document that the digest covers. */
  JsonObject toJson();

  /** One step of a plan. */
  @ImplementedByWrit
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

    /**
     * How it joins, repeats, retries and fails, and what a route selects on, in a few words each
     * for people. Defaults are left out.
     */
    List<String> notes();

    /** If it is a route, the steps that each value leads to. */
    Map<String, List<String>> cases();

    /** If it is a route with a default, the steps that any other value leads to. */
    List<String> otherwise();

    /** What undoes it, as a node with the same id. */
    Optional<Node> inverse();

    /** If it uses a sub-flow, that flow's steps. */
    List<Node> steps();
  }

  /**
   * Upper bounds for one run, as if every branch were taken, every repetition reached its bound and
   * every attempt were needed. A call that is sent again after a lost reply counts once, and
   * compensation, which is a run of its own, does not count. A step of a sub-flow is named by its
   * path, as in {@code deploy/check}.
   */
  @ImplementedByWrit
  interface WorstCase {
    /** The steps, with one for each pass and attempt, and those of sub-flows. */
    long steps();

    /** The calls to tools other than models, apart from those of {@link #unbounded} steps. */
    long toolCalls();

    /** The calls to models by the manifest's own agents, and by steps that use a model directly. */
    long modelCalls();

    /** How many of the counted calls can ask for approval. The host's ceiling may add more. */
    long approvals();

    /**
     * The steps that can make calls which are not counted, and which only a budget limits: agents
     * that have tools, and the host's own agents and Java steps that can call anything.
     */
    List<String> unbounded();

    /** The steps, unbounded or not, whose calls can ask for approval. */
    List<String> asking();
  }
}
