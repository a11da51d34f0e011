package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelReply;
import dev.writ.model.PortableRequests;
import dev.writ.model.Usage;
import dev.writ.tool.ToolDescription;
import java.util.Optional;

/** What OpenAI's two protocols share. */
final class OpenAi {
  static final Setting TEMPERATURE = Setting.number("temperature", 0, 2).sentAs("/temperature");
  static final Setting TOP_P = Setting.number("topP", 0, 1).sentAs("/top_p");
  static final Setting PARALLEL_CALLS = Setting.flag("parallelToolCalls");
  static final Setting EFFORT =
      Setting.choice("reasoningEffort", "none", "minimal", "low", "medium", "high", "xhigh", "max");
  static final Setting VERBOSITY = Setting.choice("verbosity", "low", "medium", "high");

  private OpenAi() {}

  /** Adds a tool's members to its wrapper. */
  static void function(ObjectNode into, ToolDescription tool, Settings settings) {
    into.put("name", tool.name()).put("description", tool.description());
    schema(into, "parameters", tool.input(), settings);
  }

  /** Adds an output format's members to its wrapper. */
  static void format(ObjectNode into, JsonValue schema, Settings settings) {
    schema(into.put("name", "output"), "schema", schema, settings);
  }

  /** Always says which: left to itself, the Responses API narrows a schema to make it strict. */
  private static void schema(ObjectNode into, String member, JsonValue schema, Settings settings) {
    JsonValue portable = PortableRequests.schema(schema);
    Optional<StrictSchema> strict = Dialect.OPENAI.fit(portable, settings);
    into.set(member, strict.map(StrictSchema::tree).orElseGet(() -> Schemas.ordered(portable)));
    into.put("strict", strict.isPresent());
  }

  /** The API refuses this option in a request that has no tools. */
  static void parallelCalls(ObjectNode body, Settings settings) {
    if (body.has("tools") && settings.has(PARALLEL_CALLS.name())) {
      body.put("parallel_tool_calls", settings.flag(PARALLEL_CALLS.name(), true));
    }
  }

  /** Neither protocol can flag a result as an error, so its text must. */
  static String result(Message result) {
    return result.isError() && !result.text().startsWith("Error")
        ? "Error: " + result.text()
        : result.text();
  }

  /**
   * Adds usage whose members start with these names. Without the input and one more sum it is
   * unknown.
   */
  static ModelReply withUsage(ModelReply reply, JsonNode usage, String input, String output) {
    if (!usage.hasNonNull(input)
        || !(usage.hasNonNull(output) || usage.hasNonNull("total_tokens"))) {
      return reply;
    }
    long read = Wire.count(usage.path(input + "_details").path("cached_tokens"));
    long written = Wire.count(usage.path(input + "_details").path("cache_write_tokens"));
    long reported = Wire.count(usage.path(input));
    // More cached tokens than input shows a gateway that passes on Anthropic's way of counting.
    long all = read > reported || written > reported ? reported + read + written : reported;
    Usage counted =
        Usage.of(all, Wire.count(usage.path(output)))
            .cached(read)
            .cacheWrites(written)
            .reasoning(Wire.count(usage.path(output + "_details").path("reasoning_tokens")))
            .atLeast(Wire.count(usage.path("total_tokens")));
    return reply.usage(Wire.amount(usage.path("cost")).map(counted::cost).orElse(counted));
  }
}
