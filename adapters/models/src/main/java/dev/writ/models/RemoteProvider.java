package dev.writ.models;

import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** A provider behind HTTP: which settings it takes, where it is and what it speaks. */
record RemoteProvider(
    String name,
    Http http,
    List<List<Setting>> own,
    Function<Settings, Endpoint> endpoint,
    BiFunction<Settings, String, Protocol> protocol)
    implements ModelProvider {
  private static final List<Setting> COMMON =
      List.of(Setting.flag("stream"), Setting.flag("strict"));

  static ModelProvider openAiResponses(Http http) {
    return new RemoteProvider(
        "openai-responses",
        http,
        List.of(Endpoint.OPENAI_SETTINGS, ResponsesProtocol.OPTIONS),
        settings -> Endpoint.openAi(settings, "responses"),
        ResponsesProtocol::new);
  }

  static ModelProvider openAiChat(Http http) {
    return new RemoteProvider(
        "openai-chat",
        http,
        List.of(Endpoint.OPENAI_SETTINGS, ChatProtocol.OPTIONS),
        settings -> Endpoint.openAi(settings, "chat/completions"),
        (settings, host) -> new ChatProtocol(settings, host, host.endsWith("api.openai.com")));
  }

  static ModelProvider azureOpenAi(Http http) {
    return new RemoteProvider(
        "azure-openai",
        http,
        List.of(
            List.of(Setting.choice("api", "responses", "chat")),
            Endpoint.AZURE_SETTINGS,
            ResponsesProtocol.OPTIONS,
            ChatProtocol.OPTIONS),
        settings -> Endpoint.azure(settings, isChat(settings) ? "chat/completions" : "responses"),
        RemoteProvider::azureProtocol);
  }

  static ModelProvider anthropic(Http http) {
    return new RemoteProvider(
        "anthropic",
        http,
        List.of(Endpoint.ANTHROPIC_SETTINGS, AnthropicProtocol.OPTIONS),
        Endpoint::anthropic,
        AnthropicProtocol::new);
  }

  static ModelProvider gemini(Http http) {
    return new RemoteProvider(
        "gemini", http, List.of(GeminiProtocol.OPTIONS), Endpoint::gemini, GeminiProtocol::new);
  }

  private static boolean isChat(Settings settings) {
    return settings.text("api").orElse("responses").equals("chat");
  }

  private static Protocol azureProtocol(Settings settings, String host) {
    if (isChat(settings)) {
      settings.refuse("with api: chat", only(ResponsesProtocol.OPTIONS, ChatProtocol.OPTIONS));
      return new ChatProtocol(settings, host, true);
    }
    settings.refuse("with api: responses", only(ChatProtocol.OPTIONS, ResponsesProtocol.OPTIONS));
    return new ResponsesProtocol(settings, host);
  }

  private static List<String> only(List<Setting> these, List<Setting> notThose) {
    return these.stream()
        .map(Setting::name)
        .filter(name -> notThose.stream().noneMatch(other -> other.name().equals(name)))
        .toList();
  }

  @Override
  public JsonObject settingsSchema() {
    Map<String, JsonValue> properties = new HashMap<>();
    Stream.concat(Stream.of(Transport.SETTINGS, COMMON), own.stream())
        .flatMap(List::stream)
        .forEach(setting -> properties.put(setting.name(), setting.schema()));
    return Json.object()
        .with("type", "object")
        .with("properties", properties)
        .with("required", List.of("model"))
        .with("additionalProperties", false);
  }

  @Override
  public ModelClient configure(JsonObject values) {
    Settings settings = new Settings(values);
    Transport transport = new Transport(http, endpoint.apply(settings), settings);
    return new RemoteModel(settings, protocol, transport);
  }
}
