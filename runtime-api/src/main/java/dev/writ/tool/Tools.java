package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The tools that an object's {@linkplain ToolMethod annotated methods} are. Give it to an agent, or
 * register it.
 */
@ImplementedByWrit
public interface Tools extends Component {
  /**
   * The tools of this object, which must be thread-safe. Methods are called on the object as it is
   * given, so a framework's proxy applies its transactions and checks. One object always gives the
   * same tools.
   *
   * <p>For a proxy of an interface, annotate the interface. A method that returns a future is
   * refused, since its outcome would be recorded too early.
   *
   * @throws WritException {@code invalid_use} if it has none, or a method cannot be one
   */
  static Tools of(Object target) {
    return Core.get(Core.Runtimes.class).tools(target);
  }

  /** Every tool, by name. */
  List<Tool<JsonValue>> all();

  /**
   * These tools with further settings for one, as in {@code with("refund", tool ->
   * tool.version("2"))}. Its input is an object with a member for each parameter.
   */
  Tools with(String name, UnaryOperator<Tool<JsonValue>> settings);
}
