package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the short cut against the library, on random schemas of which many are not valid. */
class PlainSchemaTest {
  private static final List<JsonValue> SCALARS =
      Json.parse(
              """
              [null, true, false, 0, 1, 2, -1, 1.5, -0.5, 4294967297, 9007199254740993, 1e30,
               "", "a", "b", "ab", "\\ud83d\\ude00", "^a", "b$", "(", "(?=a)",
               "string", "integer", "number", "object", "array", "boolean", "null"]
              """)
          .asList();
  private static final List<String> NAMES = List.of("a", "b", "type", "");
  private static final List<String> KEYWORDS =
      List.of(
          """
          type type type enum required minimum maximum items items properties properties \
          additionalProperties pattern minLength maxLength minItems maxItems minProperties \
          maxProperties title description default const\
          """
              .split(" ", -1));

  private final Random random = new Random(1);

  @Test
  void it_vouches_only_for_valid_schemas_and_agrees_about_every_value() {
    int schemas = 0;
    int accepted = 0;
    int refused = 0;
    for (int i = 0; i < 6000; i++) {
      JsonValue document = schema(2);
      PlainSchema plain = PlainSchema.of(document);
      if (plain == null) {
        continue;
      }
      schemas++;
      JsonValue hidden =
          document instanceof JsonObject object
              ? forTheLibrary(object)
              : forTheLibrary(Json.object().with("allOf", List.of(document)));
      assertThat(PlainSchema.of(hidden)).isNull();
      Schema library = Schema.of(hidden);
      for (int j = 0; j < 20; j++) {
        JsonValue value = value(2);
        boolean fits = library.check(value).isEmpty();
        assertThat(plain.accepts(value)).as("%s under %s", value, document).isEqualTo(fits);
        accepted += fits ? 1 : 0;
        refused += fits ? 0 : 1;
      }
    }
    assertThat(List.of(schemas, accepted, refused)).allMatch(count -> count > 1000);
  }

  /** The same schema, with a keyword that means nothing and that the short cut does not know. */
  private static JsonValue forTheLibrary(JsonObject schema) {
    return schema.with("$comment", "");
  }

  private JsonValue schema(int depth) {
    if (depth < 0 || random.nextInt(12) == 0) {
      return Json.from(random.nextBoolean());
    }
    JsonObject schema = Json.object();
    for (int i = random.nextInt(3); i >= 0; i--) {
      String keyword = any(KEYWORDS);
      schema = schema.with(keyword, random.nextInt(8) == 0 ? value(1) : setting(keyword, depth));
    }
    return schema;
  }

  private Object setting(String keyword, int depth) {
    List<JsonValue> types = SCALARS.subList(SCALARS.size() - 7, SCALARS.size());
    return switch (keyword) {
      case "type" -> random.nextBoolean() ? any(types) : some(() -> any(types));
      case "enum", "required" -> some(() -> any(NAMES));
      case "items", "additionalProperties" -> schema(depth - 1);
      case "properties" -> Map.of(any(NAMES), schema(depth - 1));
      case "pattern", "title", "description" -> any(SCALARS.subList(12, 21));
      default -> any(SCALARS.subList(3, 12));
    };
  }

  private JsonValue value(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(3)) {
      case 0 -> any(SCALARS);
      case 1 -> Json.from(some(() -> value(depth - 1)));
      default ->
          JsonObject.of(
              some(() -> any(NAMES)).stream()
                  .distinct()
                  .collect(Collectors.toMap(name -> name, name -> value(depth - 1))));
    };
  }

  private <T> T any(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  private <T> List<T> some(Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(4)).toList();
  }
}
