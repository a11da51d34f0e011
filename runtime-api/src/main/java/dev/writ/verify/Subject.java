package dev.writ.verify;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.run.Effect;
import dev.writ.tool.StepContext;
import java.util.List;

/**
 * What a rule is asked about: one step or, at the end, the run. It is valid until the rule returns,
 * on that thread.
 */
@ImplementedByWrit
public interface Subject {
  /** The step's input, or the run's inputs. */
  JsonValue input();

  /** The step's output, or the run's outputs. Before a step it is JSON's {@code null}. */
  JsonValue output();

  /** The claims in the output and, at the end, in each of the outputs. */
  List<Claim> claims();

  /**
   * The evidence in the run's inputs, and what tools and code gave in this step and its ancestors.
   * No model wrote it.
   */
  List<Evidence> evidence();

  /**
   * The calls to tools and models that the step has made, or at the end those of every step, in the
   * plan's order.
   */
  List<Effect> effects();

  /** The artifacts of those calls. */
  List<Artifact> artifacts();

  /** The way to the rule's own tools, the clock and randomness. */
  StepContext context();
}
