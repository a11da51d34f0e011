package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelProvider;
import dev.writ.policy.Secret;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The typed builders against the providers' own lists of settings. */
class ModelBuilderTest extends ClientFixture {
  private static final Map<Class<?>, Object> SAMPLES =
      Map.of(
          String.class,
          "x",
          String[].class,
          new String[] {"x"},
          boolean.class,
          true,
          int.class,
          3,
          long.class,
          3L,
          double.class,
          0.7,
          Path.class,
          Path.of("ca.pem"),
          Secret.class,
          Secret.env("KEY"));

  static Stream<Arguments> builders() {
    return Stream.of(
        Arguments.of(Models.openAiResponses("m"), RESPONSES),
        Arguments.of(Models.openAiChat("m"), CHAT),
        Arguments.of(Models.azureOpenAi("m"), AZURE),
        Arguments.of(Models.anthropic("m"), ANTHROPIC),
        Arguments.of(Models.gemini("m"), GEMINI));
  }

  @Test
  void a_provider_is_found_by_its_name_and_a_wrong_name_gets_the_right_ones() {
    for (ModelProvider provider : List.of(RESPONSES, CHAT, AZURE, ANTHROPIC, GEMINI)) {
      assertThat(Models.provider(provider.name()).settingsSchema())
          .isEqualTo(provider.settingsSchema());
    }
    assertThatThrownBy(() -> Models.provider("openai"))
        .isInstanceOfSatisfying(
            WritException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_INPUT))
        .hasMessageContainingAll("'openai'", "openai-chat", "gemini");
  }

  @ParameterizedTest
  @MethodSource("builders")
  void there_is_one_method_for_each_setting_and_a_constant_for_each_choice(
      ModelBuilder<?> builder, ModelProvider provider) throws ReflectiveOperationException {
    JsonObject schemas = provider.settingsSchema().get("properties").asObject();
    Set<String> set = new TreeSet<>(builder.settings.members().keySet());
    for (Method method : builder.getClass().getMethods()) {
      if (ModelBuilder.class.isAssignableFrom(method.getReturnType())) {
        Class<?> type = method.getParameterTypes()[0];
        List<JsonValue> values = new ArrayList<>();
        for (Object value :
            type.isEnum() ? type.getEnumConstants() : new Object[] {SAMPLES.get(type)}) {
          values.add(
              ((ModelBuilder<?>) method.invoke(builder, value)).settings.get(method.getName()));
        }
        set.add(method.getName());
        schemas
            .get(method.getName())
            .asObject()
            .find("enum")
            .ifPresent(choices -> assertThat(values).containsAll(choices.asList()));
      }
    }

    assertThat(set).containsExactlyInAnyOrderElementsOf(schemas.members().keySet());
  }

  @Test
  void it_gives_the_settings_of_the_map_and_the_same_refusals() {
    AnthropicBuilder base = Models.anthropic("m").apiKey(Secret.env("KEY")).temperature(0.7);

    assertThat(base.promptCache(AnthropicBuilder.PromptCache.ONE_HOUR).settings)
        .isEqualTo(
            Json.from(
                Map.of(
                    "model",
                    "m",
                    "apiKey",
                    Secret.env("KEY"),
                    "temperature",
                    0.7,
                    "promptCache",
                    "1h")));
    assertThat(base.build("main").name()).isEqualTo("main");
    assertThatThrownBy(() -> base.thinkingBudget(2000).build("main"))
        .hasMessageContaining("'temperature' cannot be used");
    assertThatThrownBy(() -> base.reasoningEffort(ReasoningEffort.NONE).build("main"))
        .hasMessageContaining("reasoningEffort");
  }
}
