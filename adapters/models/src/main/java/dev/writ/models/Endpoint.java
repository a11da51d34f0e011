package dev.writ.models;

import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Where requests go, and how they are authenticated. */
record Endpoint(URI address, Map<String, String> headers, Optional<Credential> credential) {
  static final String OPENAI = "https://api.openai.com/v1";

  static final List<Setting> OPENAI_SETTINGS =
      List.of(Setting.text("organization"), Setting.text("project"));
  static final List<Setting> AZURE_SETTINGS =
      List.of(Setting.secret("token"), Setting.text("apiVersion"));
  static final List<Setting> ANTHROPIC_SETTINGS =
      List.of(Setting.secret("token"), Setting.text("apiVersion"), Setting.texts("betas"));

  /** A secret, and the header that carries it after a prefix. */
  record Credential(Secret secret, String header, String prefix) {}

  Endpoint {
    headers.forEach(
        (name, value) -> {
          if (!fitsHeader(value)) {
            throw Settings.invalid("The setting for the header " + name + " must be plain ASCII.");
          }
        });
  }

  static boolean fitsHeader(String value) {
    return value.chars().allMatch(c -> c >= ' ' && c <= '~');
  }

  static Endpoint openAi(Settings settings, String path) {
    Map<String, String> headers = new TreeMap<>();
    settings.text("organization").ifPresent(id -> headers.put("OpenAI-Organization", id));
    settings.text("project").ifPresent(id -> headers.put("OpenAI-Project", id));
    return of(settings, OPENAI, "/" + path, headers, bearer(settings, "apiKey"));
  }

  static Endpoint azure(Settings settings, String path) {
    String resource =
        settings
            .baseUrl()
            .orElseThrow(
                () -> Settings.invalid("Set 'baseUrl' to https://RESOURCE.openai.azure.com."))
            .replaceFirst("/openai(/v1)?$", "");
    // The dated Responses API alone takes its deployment from the body.
    String deployment =
        path.equals("responses") ? "" : "deployments/" + escape(settings.model()) + "/";
    String route =
        settings
            .text("apiVersion")
            .map(version -> deployment + path + "?api-version=" + escape(version))
            .orElse("v1/" + path);
    Optional<Credential> credential = keyOrToken(settings, "api-key");
    if (credential.isEmpty()) {
      throw Settings.invalid("Set 'apiKey' or 'token' to a reference such as {env: NAME}.");
    }
    return new Endpoint(URI.create(resource + "/openai/" + route), Map.of(), credential);
  }

  static Endpoint anthropic(Settings settings) {
    Map<String, String> headers = new TreeMap<>();
    headers.put("anthropic-version", AnthropicProtocol.version(settings));
    settings
        .values()
        .find("betas")
        .map(betas -> betas.asList().stream().map(JsonValue::asText).toList())
        .ifPresent(betas -> headers.put("anthropic-beta", String.join(",", betas)));
    // Anthropic's own clients leave the version out of a base URL, and OpenAI's put it in.
    String path = settings.baseUrl().orElse("").endsWith("/v1") ? "/messages" : "/v1/messages";
    return of(
        settings, "https://api.anthropic.com", path, headers, keyOrToken(settings, "x-api-key"));
  }

  static Endpoint gemini(Settings settings) {
    String version = settings.baseUrl().orElse("").matches(".*/v1(alpha|beta)?") ? "" : "/v1beta";
    String model = escape(settings.model().replaceFirst("^models/", ""));
    String method = settings.stream() ? ":streamGenerateContent?alt=sse" : ":generateContent";
    return of(
        settings,
        "https://generativelanguage.googleapis.com",
        version + "/models/" + model + method,
        Map.of(),
        keyOrToken(settings, "x-goog-api-key"));
  }

  /** A server at another address may well need no key. The provider's own always does. */
  private static Endpoint of(
      Settings settings,
      String defaultBase,
      String path,
      Map<String, String> headers,
      Optional<Credential> credential) {
    if (credential.isEmpty() && !settings.has("baseUrl")) {
      throw Settings.invalid(
          "Set 'apiKey' to a reference such as {env: NAME}, or 'baseUrl' to a server that needs no key.");
    }
    return new Endpoint(
        URI.create(settings.baseUrl().orElse(defaultBase) + path), headers, credential);
  }

  private static Optional<Credential> keyOrToken(Settings settings, String keyHeader) {
    if (settings.has("apiKey")) {
      settings.refuse("together with 'apiKey'", List.of("token"));
    }
    return settings
        .secret("apiKey")
        .map(key -> new Credential(key, keyHeader, ""))
        .or(() -> bearer(settings, "token"));
  }

  private static Optional<Credential> bearer(Settings settings, String name) {
    return settings.secret(name).map(key -> new Credential(key, "Authorization", "Bearer "));
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }
}
