package dev.writ.core.json;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads sealed types. One with {@code @JsonTypeInfo} needs no list of its subtypes. One without it
 * is written with no tag, and is read as the subtype whose schema the value fits.
 */
final class SealedTypes extends SimpleModule {
  private static final long serialVersionUID = 1;

  SealedTypes() {
    super("writ-sealed");
    setDeserializerModifier(
        new BeanDeserializerModifier() {
          private static final long serialVersionUID = 1;

          @Override
          public JsonDeserializer<?> modifyDeserializer(
              DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> usual) {
            JavaType type = bean.getType();
            boolean isUntagged =
                usual instanceof AbstractDeserializer
                    && bean.getClassAnnotations().get(JsonTypeInfo.class) == null;
            return isUntagged && !JavaTypes.subtypesOf(type).isEmpty() ? new ByShape(type) : usual;
          }
        });
  }

  @Override
  public void setupModule(SetupContext context) {
    super.setupModule(context);
    context.appendAnnotationIntrospector(
        new NopAnnotationIntrospector() {
          private static final long serialVersionUID = 1;

          @Override
          public @Nullable List<NamedType> findSubtypes(Annotated place) {
            return place instanceof AnnotatedClass
                    && place.hasAnnotation(JsonTypeInfo.class)
                    && !place.hasAnnotation(JsonSubTypes.class)
                ? JavaTypes.below(place.getRawType()).map(NamedType::new).toList()
                : null;
          }
        });
  }

  private static final class ByShape extends JsonDeserializer<Object> {
    private final JavaType type;

    ByShape(JavaType type) {
      this.type = type;
    }

    /**
     * Of two subtypes that fit, the one with fewer members is meant. The other would have more set.
     */
    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      JsonValue value = JsonText.read(parser);
      Optional<JavaType> subtype =
          JavaTypes.subtypesOf(type).stream()
              .filter(one -> Binding.shapeOf(one.getRawClass()).check(value).isEmpty())
              .min(Comparator.comparingInt(one -> JavaTypes.membersOf(one).size()));
      return subtype.isPresent()
          ? context.readTreeAsValue(Binding.tree(value), subtype.get())
          : context.reportInputMismatch(
              type, "fits no kind of %s", type.getRawClass().getSimpleName());
    }
  }
}
