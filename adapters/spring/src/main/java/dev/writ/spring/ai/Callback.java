package dev.writ.spring.ai;

import dev.writ.tool.ToolDescription;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;

/**
 * One of Writ's tools as Spring AI knows it. The code goes from the arguments to the result, both
 * as text.
 */
record Callback(ToolDescription tool, UnaryOperator<String> code) implements ToolCallback {
  @Override
  public ToolDefinition getToolDefinition() {
    String description = tool.description().isBlank() ? tool.name() : tool.description();
    return ToolDefinition.builder()
        .name(tool.name())
        .description(description)
        .inputSchema(tool.input().toString())
        .build();
  }

  @Override
  public String call(String arguments) {
    return code.apply(arguments);
  }

  @Override
  public String call(String arguments, @Nullable ToolContext context) {
    return call(arguments);
  }
}
