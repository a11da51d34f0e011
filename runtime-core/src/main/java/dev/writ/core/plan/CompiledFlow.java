package dev.writ.core.plan;

import dev.writ.core.json.Schema;
import dev.writ.json.JsonObject;
import java.util.Map;
import java.util.Set;

/**
 * One flow that has been checked, as its callers see it.
 *
 * @param normal its normal form, without the flows that it declares
 * @param input the shape of a caller's {@code with}
 * @param steps how many it can expand to
 * @param calls the tools, Java steps and agents that its own steps and their inverses use
 */
record CompiledFlow(
    JsonObject normal,
    Map<String, Schema> inputs,
    Shape input,
    Shape output,
    long steps,
    Set<String> calls,
    boolean hasInverse) {}
