package dev.writ.core.policy;

import dev.writ.core.journal.Behaviour;

/**
 * What rules can read of a run besides the call.
 *
 * @param given as the run's manifest sees it
 * @param byHost the same without the manifest's defaults, which must not loosen a ceiling
 * @param position how far the run had come, which bounds the successes that count
 */
public record RunFacts(
    Given given, Given byHost, Behaviour behaviour, Successes successes, long position) {

  /** Of a run that was given nothing and has seen nothing. */
  public static RunFacts none(Behaviour behaviour) {
    return new RunFacts(Given.NOTHING, Given.NOTHING, behaviour, new Successes(false), 0);
  }

  /** With what a run had seen at that position. */
  public RunFacts seeing(RunFacts other, long at) {
    return new RunFacts(given, byHost, behaviour, other.successes, at);
  }

  /** As a manifest's policy sees them, for one judgement whose traces nobody wants. */
  public RuleScope under(PolicyValue layer) {
    return new RuleScope(this, given, layer, new Traces());
  }
}
