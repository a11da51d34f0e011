package dev.writ.core.event;

import dev.writ.core.policy.PolicyValue;
import dev.writ.run.RunId;
import java.util.List;

/**
 * What a child run keeps of the run that started it.
 *
 * @param run the one to tell of the child's end. For a session it is the session's id.
 * @param depth how many ancestors the child has
 * @param policies those that bound the step which started it, other than the host's
 */
public record Parent(RunId run, int depth, List<PolicyValue> policies) {}
