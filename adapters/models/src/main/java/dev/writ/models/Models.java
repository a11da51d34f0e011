package dev.writ.models;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Model;
import dev.writ.model.ModelProvider;
import dev.writ.model.ScriptedModel;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolProvider;
import java.util.List;

/**
 * Model providers and embeddings.
 *
 * <p>{@code settings} is a map or a {@link JsonObject} with the keys of a manifest's {@code models}
 * entry, such as {@code Map.of("model", "some-model", "apiKey", Secret.env("MODEL_KEY"))}. One that
 * is unknown or cannot be honoured is a {@link WritException}. Nothing here reads a secret or uses
 * the network until a run does.
 *
 * <p><b>The providers are tested against recordings and stubs, never against the live services.</b>
 */
public final class Models {
  private Models() {}

  /** Every provider for manifests to name, and their section {@code embeddings}. */
  public static Component providers() {
    return providers(Http.create());
  }

  /** Every provider, over a client that the runtime releases when it closes. */
  public static Component providers(Http http) {
    List<ModelProvider> providers = all(http);
    return registry -> {
      providers.forEach(provider -> registry.provide(ModelProvider.class, provider));
      registry.provide(ToolProvider.class, new EmbeddingsProvider(http));
      registry.onClose(http::release);
    };
  }

  /**
   * The provider that a manifest would name so, for {@link Model#of(String, ModelProvider,
   * Object)}. With it a host can take the provider from its own settings.
   *
   * @throws WritException {@code invalid_input}, with the names that there are
   */
  public static ModelProvider provider(String name) {
    List<ModelProvider> all = all(Http.create());
    return all.stream()
        .filter(provider -> provider.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.INVALID_INPUT,
                    "There is no model provider '%s'. Use one of %s."
                        .formatted(name, all.stream().map(ModelProvider::name).toList())));
  }

  private static List<ModelProvider> all(Http http) {
    return List.of(
        RemoteProvider.openAiResponses(http),
        RemoteProvider.openAiChat(http),
        RemoteProvider.azureOpenAi(http),
        RemoteProvider.anthropic(http),
        RemoteProvider.gemini(http),
        ScriptedModel.provider());
  }

  /** A model behind OpenAI's Responses API. */
  public static Model openAiResponses(String name, Object settings) {
    return Model.of(name, RemoteProvider.openAiResponses(Http.create()), settings);
  }

  /** The same with typed settings, for the model of that id. */
  public static OpenAiResponsesBuilder openAiResponses(String model) {
    return new OpenAiResponsesBuilder(Json.object().with("model", model));
  }

  /** A model behind Chat Completions: OpenAI's, or that of Ollama, vLLM, llama.cpp and the like. */
  public static Model openAiChat(String name, Object settings) {
    return Model.of(name, RemoteProvider.openAiChat(Http.create()), settings);
  }

  /** The same with typed settings, for the model of that id. */
  public static OpenAiChatBuilder openAiChat(String model) {
    return new OpenAiChatBuilder(Json.object().with("model", model));
  }

  /** A deployment of Azure OpenAI. */
  public static Model azureOpenAi(String name, Object settings) {
    return Model.of(name, RemoteProvider.azureOpenAi(Http.create()), settings);
  }

  /** The same with typed settings, for the deployment of that name. */
  public static AzureOpenAiBuilder azureOpenAi(String deployment) {
    return new AzureOpenAiBuilder(Json.object().with("model", deployment));
  }

  /** A model behind Anthropic's Messages API. */
  public static Model anthropic(String name, Object settings) {
    return Model.of(name, RemoteProvider.anthropic(Http.create()), settings);
  }

  /** The same with typed settings, for the model of that id. */
  public static AnthropicBuilder anthropic(String model) {
    return new AnthropicBuilder(Json.object().with("model", model));
  }

  /** A model behind Google's generateContent API. */
  public static Model gemini(String name, Object settings) {
    return Model.of(name, RemoteProvider.gemini(Http.create()), settings);
  }

  /** The same with typed settings, for the model of that id. */
  public static GeminiBuilder gemini(String model) {
    return new GeminiBuilder(Json.object().with("model", model));
  }

  /**
   * A read tool that turns {@code texts} into {@code vectors} with OpenAI's embeddings API, and
   * spends the run's tokens. A flow that uses it must grant the host.
   *
   * <p>It reserves a token for each byte. Its settings are {@code model}, {@code baseUrl}, {@code
   * apiKey}, {@code caCertificate}, {@code maxRetries}, {@code retryOn503}, {@code organization},
   * {@code project} and {@code dimensions}. With {@code provider: azure-openai} it takes {@code
   * apiVersion} and {@code token} in place of {@code organization} and {@code project}.
   */
  public static Component embeddings(String name, Object settings) {
    return embeddings(name, settings, Http.create());
  }

  /**
   * Like {@link #embeddings(String, Object)}, over a client that the runtime releases when it
   * closes.
   */
  public static Component embeddings(String name, Object settings, Http http) {
    Tool<JsonValue> tool = Embeddings.tool(name, Json.from(settings).asObject(), http);
    return registry -> {
      registry.add(tool);
      registry.onClose(http::release);
    };
  }
}
