package dev.writ.core.guard;

import dev.writ.core.policy.Ruling;
import java.util.List;

/**
 * What a contract says about one call.
 *
 * @param reminders sentences for the agent, which stop nothing; none if the call is denied
 */
public record Judgement(Ruling ruling, List<String> reminders) {}
