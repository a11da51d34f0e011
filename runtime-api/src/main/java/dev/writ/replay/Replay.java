package dev.writ.replay;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.run.Effect;
import java.util.List;

/**
 * What a replay or a comparison found. Immutable.
 *
 * <p>A replay takes the version of a tool, step or rule that the run pinned, if it is given, and
 * today's agents and models. It compares neither the versions of Java components nor whether
 * artifacts are still intact. An additive change to a tool's schemas is no difference, though an
 * addition to an input that a model is shown is a warning. A changed contract, declared rule or
 * limit on determinism is a difference, and so are these changes:
 *
 * <ul>
 *   <li>A need is dropped or turned round, so that a step no longer comes after another, in any
 *       sub-flow that the flow uses.
 *   <li>A need is added between steps that did not run in that order, and one of which made a
 *       write.
 *   <li>The provider, id or any setting of a model that the flow can call, if only as a fallback.
 *   <li>An entry of a tool provider that the flow uses, apart from its {@code description}.
 *   <li>A step's or a Java tool's timeout, if it struck, or if the new one would have.
 *   <li>An approval's expiry, if it expired and the new one is longer, or if the new one would have
 *       struck.
 *   <li>An ask rule that demands more than a recorded approval was asked for, or whose {@code
 *       escalate} would not have admitted a recorded approver by then.
 *   <li>A limit or a rule about redirects that decides a recorded call differently, or a limit of
 *       which the recording does not show what was left.
 *   <li>The {@code budget}, since a replay does not reserve, and what a Java tool spends of a
 *       counter that the budget limits.
 *   <li>In a run that failed: the flow's {@code onFailure}, the {@code compensate} of a started
 *       step under {@code onFailure: compensate}, and {@code concurrency} or the order of steps if
 *       the failure stopped another step.
 * </ul>
 *
 * <p>These are no change at all: the file that a sub-flow is in, the order of needs, grants and
 * rules, a need that the others imply through steps with {@code join: all}, and white space in an
 * expression, a command's prefix or a contract's sentence. In any other text, such as instructions,
 * white space counts.
 *
 * <p>Of a Java model a run records the id, the context window and the timeout. If it was made from
 * a provider and settings, the run also records the provider, each number and flag, and a digest of
 * each other setting. A retry or a fork keeps what its source recorded, so a changed setting is a
 * warning there. A Java component also gets a warning if it can call other tools, has gained or
 * lost its {@code askWhen}, is an agent with other bounds, or is a rule with another cost, category
 * or phase.
 */
@ImplementedByWrit
public interface Replay {
  /** The judgement. */
  Verdict verdict();

  /**
   * Where the replay first left the recording, since it stops there, and then up to 100 changes
   * under which the recording no longer holds, such as a dropped need or another model. A
   * comparison lists up to 100 that its tolerances do not allow.
   */
  List<Difference> differences();

  /**
   * What could not be compared or was tolerated, and what the runs do not prove. A replay names
   * here, by its path, each other change to the manifest.
   */
  List<String> warnings();

  /**
   * The {@linkplain dev.writ.run.Run#effects effects} that the replay made and matched, with their
   * recorded outcomes; or those of the second run.
   */
  List<Effect> effects();
}
