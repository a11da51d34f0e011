package dev.writ.a2a;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.policy.Secret;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.ToolProvider;

/**
 * Remote agents that speak A2A 1.0 over JSON-RPC. Each is the step {@code a2a:NAME}, which sends
 * one message and follows the task that it starts, through restarts too. The step is made of the
 * tools {@code a2a:NAME/send}, {@code watch}, {@code answer}, {@code fetch} and {@code cancel}.
 *
 * <p>Besides {@code url} and {@code headers}, an agent has these settings. {@code card} is its
 * card's URL, by default {@code URL/.well-known/agent-card.json}. {@code description} is what a
 * model is told. {@code watch} is how long one call follows the task and holds a thread, by default
 * 30 seconds. Sleeps between those calls double from a second to {@code maxPause}, by default 15
 * seconds. {@code maxOutage} is ten minutes and {@code timeout} a day, which leaves out waits for
 * an answer and is checked after each watch. {@code maxFileBytes} is 64 MiB.
 *
 * <p>The hosts of {@code url} and {@code card} need grants. The card's interface must be on the
 * origin of {@code url}, and its {@code securitySchemes} are not negotiated. A card that cannot be
 * used refuses the start of a live run. A replay makes no request, but needs the provider or the
 * same agent. The output has up to 100 {@code files}, with {@code name}, {@code mediaType}, {@code
 * url} and {@code artifact}. One that comes inline or from the agent's origin is stored as an
 * artifact. Any other stays a URL and is never requested. An answer that is text is sent as text,
 * and any other as data. Answering a question with JSON's null sends nothing, and looks at the task
 * again.
 *
 * <p>{@code send} takes the step's input and {@code answer} takes {@code task} and {@code answer},
 * and both are {@code once}. {@code watch} and {@code cancel} take {@code task}, and {@code fetch}
 * takes {@code url} and {@code name}. A task whose message is in doubt is cancelled only once that
 * is reconciled. A run cancels its task through a compensation, which waits if the agent is
 * unreachable.
 */
public final class A2a {
  /** The remote task failed, or was rejected or cancelled. */
  public static final ErrorCode TASK_FAILED = new ErrorCode("a2a_task_failed");

  /** The agent refused a request, or does not know the task. */
  public static final ErrorCode REFUSED = new ErrorCode("a2a_refused");

  /** The agent's card or reply is not one that this client can use. */
  public static final ErrorCode INCOMPATIBLE = new ErrorCode("a2a_incompatible");

  /**
   * The agent was out of reach, and the wait for it was given up. Its task may still be running.
   */
  public static final ErrorCode UNAVAILABLE = new ErrorCode("a2a_unavailable");

  private A2a() {}

  /** The manifest's section {@code a2a}, on a default client of its own. */
  public static Component provider() {
    return provider(Http.create());
  }

  /**
   * The manifest's section {@code a2a}, on this client, which is released when the runtime closes.
   */
  public static Component provider(Http http) {
    ToolProvider provider = new Provider(http);
    return registry -> {
      registry.provide(ToolProvider.class, provider);
      registry.onClose(http::release);
    };
  }

  /**
   * One remote agent, to register or to give to an {@link Agent}. The flow must grant its host.
   *
   * @param settings a map or a JSON object with those of a manifest's entry, in which a {@link
   *     Secret} stands for its reference
   * @throws WritException {@code invalid_input}
   */
  public static Component agent(String name, Object settings) {
    return agent(name, settings, Http.create());
  }

  /**
   * Like {@link #agent(String, Object)}, on this client, which is released when the runtime closes.
   */
  public static Component agent(String name, Object settings, Http http) {
    Step<JsonValue> step =
        Delegation.step(Settings.read(name, Json.from(settings).asObject()), http);
    return registry -> {
      registry.add(step);
      registry.onClose(http::release);
    };
  }

  private record Provider(Http http) implements ToolProvider {
    @Override
    public String section() {
      return "a2a";
    }

    @Override
    public JsonObject settingsSchema() {
      return Settings.SCHEMA;
    }

    @Override
    public Component configure(Declaration declared) {
      return Delegation.step(Settings.read(declared.name(), declared.settings()), http);
    }
  }
}
