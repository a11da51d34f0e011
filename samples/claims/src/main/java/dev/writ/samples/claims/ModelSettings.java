package dev.writ.samples.claims;

import dev.writ.json.Json;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.models.Models;
import dev.writ.policy.Secret;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The agent's model. With none of these settings, {@link RuleModel} stands in.
 *
 * @param provider such as {@code anthropic} or {@code openai-chat}
 * @param id the model's id at that provider
 * @param baseUrl the server, if it is not the provider's own
 * @param keyVariable the name of the environment variable that holds the key
 */
@ConfigurationProperties(prefix = "claims.model", ignoreUnknownFields = false)
record ModelSettings(
    @Nullable String provider,
    @Nullable String id,
    @Nullable String baseUrl,
    @Nullable String keyVariable) {
  static final ModelSettings NONE = new ModelSettings(null, null, null, null);

  Model toModel() {
    if (equals(NONE)) {
      return ScriptedModel.of("main", RuleModel::reply);
    }
    return Model.of(
        "main",
        Models.provider(Objects.requireNonNull(provider, "Set claims.model.provider too.")),
        Json.object()
            .with("model", id)
            .with("baseUrl", baseUrl)
            .with("apiKey", keyVariable == null ? null : Secret.env(keyVariable)));
  }
}
