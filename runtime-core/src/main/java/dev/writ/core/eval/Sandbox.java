package dev.writ.core.eval;

import dev.writ.Writ;
import dev.writ.core.host.WritBuilder;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.policy.Authority;
import dev.writ.spi.Store;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

/**
 * Opens a private runtime in memory, in which only models are live.
 *
 * <p>The engine gets every tool from its catalog, whoever registered or declared it, and for child
 * runs and compensations too. Here the catalog gives out each with its code, its look-up hook and
 * its discovery replaced. Schemas, conditions and rules stay, and so does a resolver, which may
 * only look at the world, as in a dry run.
 *
 * @param tools answers in the place of every tool
 * @param discovered what discovery found when the recording was made, by tool
 */
record Sandbox(Tools tools, Map<String, ToolDescription> discovered, Costs costs) {
  /** What stands for the code of the tools. It returns and throws as that would. */
  @FunctionalInterface
  interface Tools {
    JsonValue answer(ToolValue<?> tool, ToolCall call);
  }

  Writ open(Candidate candidate, Clock clock) {
    return candidate
        .configure(new WritBuilder().intercepting(this::replace))
        .store(Store.inMemory())
        .clock(clock)
        .closeTimeout(Duration.ZERO)
        .build();
  }

  private <I> ToolValue<?> replace(ToolValue<I> tool) {
    if (tool.signature().isModel()) {
      return tool.withHandler((input, call) -> costs.call(tool, input, call));
    } else if (tool.equals(Agent.artifactWriter())) {
      // Writ's own tool writes only to the private store, where verification looks for its files.
      return tool;
    }
    Tool<I> replaced = tool.detached((input, call) -> tools.answer(tool, call));
    Resolver<I> resolver = tool.resolver();
    if (resolver != null) {
      replaced = replaced.resolver(new WithoutPreflight<>(resolver));
    }
    if (tool.discovery() != null) {
      replaced = replaced.discovery(access -> describe(tool.name()));
    }
    return (ToolValue<?>) replaced;
  }

  private ToolDescription describe(String tool) {
    ToolDescription recorded = discovered.get(tool);
    if (recorded == null) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The recording has no description of %s, and fetching one could start a program. Record a run that has this tool."
              .formatted(tool));
    }
    return recorded;
  }

  /** A preflight may use the network, and nothing is going to be sent. */
  private record WithoutPreflight<I>(Resolver<I> own) implements Resolver<I> {
    @Override
    public I resolve(I input, Authority authority, JsonValue pinned) throws Exception {
      return own.resolve(input, authority, pinned);
    }

    @Override
    public JsonValue pin(Authority authority) throws Exception {
      return own.pin(authority);
    }
  }
}
