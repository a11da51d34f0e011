package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.annotation.Trusted;
import dev.writ.core.json.Binding;
import dev.writ.core.json.Constraints;
import dev.writ.core.json.JavaTypes;
import dev.writ.core.json.JsonValues;
import dev.writ.core.json.Schema;
import dev.writ.core.json.TypeCheck;
import dev.writ.core.json.TypeSchemas;
import dev.writ.core.json.Violation;
import dev.writ.core.policy.Tracing;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.tool.FromContext;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import dev.writ.tool.ToolMethod;
import dev.writ.tool.ToolParam;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One annotated method as a tool, whose input has a member for each parameter. */
final class MethodTool {
  private final MethodTools.Holder owner;
  private final Method method;
  private final String place;
  private final List<Parameter> parameters;

  /** Each parameter's name in the input, or the empty string if it is no part of that. */
  private final List<String> names;

  MethodTool(MethodTools.Holder owner, Method method) {
    this.owner = owner;
    this.method = method;
    this.place = method.getDeclaringClass().getSimpleName() + "." + method.getName();
    this.parameters = List.of(method.getParameters());
    this.names =
        parameters.stream()
            .map(
                one ->
                    one.getType() == ToolCall.class || one.isAnnotationPresent(FromContext.class)
                        ? ""
                        : nameOf(one))
            .toList();
    Class<?> result = method.getReturnType();
    if (Modifier.isStatic(method.getModifiers())
        || Modifier.isPrivate(method.getModifiers())
        || !method.trySetAccessible()) {
      throw misuse(
          "%s cannot be called as a tool. Make it a public method that is not static, in a package that is open to Writ.",
          place);
    } else if (Future.class.isAssignableFrom(result)
        || CompletionStage.class.isAssignableFrom(result)
        || result.getName().matches("reactor\\..*|.*\\.Flow\\$Publisher")) {
      throw misuse(
          "%s returns before its work is done, so its outcome would be recorded too early. Wait for the result in the method.",
          place);
    }
  }

  private String nameOf(Parameter parameter) {
    FromContext context = parameter.getAnnotation(FromContext.class);
    ToolParam param = parameter.getAnnotation(ToolParam.class);
    String given = context != null ? context.value() : param == null ? "" : param.name();
    if (given.isEmpty() && !parameter.isNamePresent()) {
      throw misuse(
          "The parameters of %s have no names. Compile with -parameters, or name each in @ToolParam or @FromContext.",
          place);
    }
    return given.isEmpty() ? parameter.getName() : given;
  }

  Tool<JsonValue> tool() {
    ToolMethod about = requireNonNull(method.getAnnotation(ToolMethod.class));
    String name = Catalog.checkName(about.name().isEmpty() ? method.getName() : about.name());
    parameters.stream()
        .filter(one -> one.isAnnotationPresent(FromContext.class))
        .forEach(this::nameOf);
    InputType<JsonValue> input = new InputType<>(JsonValue.class, Schema.of(schema()), this::tidy);
    Tool<JsonValue> tool =
        new ToolValue<>(name, about.kind(), input, this::call)
            .marked(marks())
            .description(about.description());
    for (Class<? extends Exception> type : about.notAppliedOn()) {
      tool = tool.notAppliedOn(type);
    }
    List<String> key = List.of(about.businessKey());
    if (!inputs().keySet().containsAll(key)) {
      throw misuse(
          "The business key of %s names %s, and its input has %s.", place, key, inputs().keySet());
    }
    return key.isEmpty()
        ? tool
        : tool.businessKey(
            given ->
                key.stream()
                    .map(given.asObject()::get)
                    .map(
                        value ->
                            key.size() == 1 && value instanceof JsonString text
                                ? text.value()
                                : value.toString())
                    .collect(Collectors.joining(", ")));
  }

  private Map<String, Parameter> inputs() {
    Map<String, Parameter> inputs = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      if (!names.get(i).isEmpty() && inputs.put(names.get(i), parameters.get(i)) != null) {
        throw misuse("%s has two parameters named %s.", place, names.get(i));
      }
    }
    return inputs;
  }

  private Type typeOf(Parameter parameter) {
    return resolve(parameter.getParameterizedType());
  }

  private Type resolve(Type declared) {
    return JavaTypes.resolve(declared, method.getDeclaringClass(), owner.target.getClass());
  }

  private JsonObject schema() {
    Map<String, Type> types = new LinkedHashMap<>();
    inputs()
        .forEach(
            (name, parameter) -> {
              Type type = typeOf(parameter);
              if (parameter.getParameterizedType() instanceof TypeVariable<?>
                  && JavaTypes.of(type).isJavaLangObject()) {
                throw misuse(
                    "The parameter %s of %s has a type variable that %s does not fix. Annotate a method that has the real type.",
                    name, place, owner.target.getClass().getSimpleName());
              }
              TypeCheck.require(type, "The parameter " + name + " of " + place);
              types.put(
                  name,
                  parameter.getType() == Optional.class
                          && parameter.getParameterizedType() instanceof ParameterizedType optional
                      ? resolve(optional.getActualTypeArguments()[0])
                      : type);
            });
    JsonObject schema = TypeSchemas.ofMembers(types);
    JsonValue members =
        JsonValues.mapMembers(
            schema.get("properties").asObject(),
            (name, own) -> describe(requireNonNull(inputs().get(name)), own.asObject()));
    return schema
        .with("properties", members)
        .with(
            "required",
            inputs().entrySet().stream()
                .filter(one -> !isOptional(one.getValue()))
                .map(Map.Entry::getKey)
                .toList());
  }

  private static JsonValue describe(Parameter parameter, JsonObject own) {
    String type = own.members().get("type") instanceof JsonString named ? named.value() : "";
    Map<String, JsonValue> keywords = new HashMap<>(own.members());
    keywords.putAll(Constraints.inSchema(parameter.getAnnotations(), type).members());
    JsonObject schema = JsonObject.of(keywords);
    schema =
        isOptional(parameter)
            ? Json.object().with("anyOf", List.of(Map.of("type", "null"), schema))
            : schema;
    ToolParam param = parameter.getAnnotation(ToolParam.class);
    return param == null || param.description().isEmpty()
        ? schema
        : schema.with("description", param.description());
  }

  private static boolean isOptional(Parameter parameter) {
    return TypeSchemas.isOptional(parameter, parameter.getAnnotatedType());
  }

  private Tracing marks() {
    Tracing marks = Marks.ofResult(resolve(method.getGenericReturnType()));
    for (Map.Entry<String, Parameter> input : inputs().entrySet()) {
      String path = "input." + input.getKey();
      Trusted trusted = input.getValue().getAnnotation(Trusted.class);
      marks = marks.plus(Marks.ofInput(typeOf(input.getValue()), path));
      marks =
          trusted == null
              ? marks
              : marks.plus(
                  new Tracing(
                      List.of(Tracing.Marked.of(path, "input", trusted.value())), List.of()));
    }
    return marks;
  }

  /** The arguments that come from the input. The others are null. */
  private @Nullable Object[] arguments(JsonValue input) {
    @Nullable Object[] arguments = new Object[names.size()];
    for (int i = 0; i < arguments.length; i++) {
      String name = names.get(i);
      Type type = typeOf(parameters.get(i));
      arguments[i] =
          name.isEmpty()
              ? null
              : Binding.restore(input.asObject().find(name).orElse(JsonNull.NULL), type, name);
    }
    return arguments;
  }

  private JsonValue tidy(JsonValue input) {
    @Nullable Object[] arguments = arguments(input);
    List<Violation> violations =
        Constraints.check(owner.target, method, arguments, names).stream()
            .filter(found -> !found.path().isEmpty())
            .toList();
    if (!violations.isEmpty()) {
      throw new IllegalArgumentException(Violation.describe(violations));
    }
    Map<String, JsonValue> written = new HashMap<>();
    IntStream.range(0, arguments.length)
        .filter(i -> !names.get(i).isEmpty())
        .forEach(i -> written.put(names.get(i), Json.from(arguments[i])));
    return JsonObject.of(written);
  }

  private @Nullable Object call(JsonValue input, ToolCall call) throws Exception {
    @Nullable Object[] arguments = arguments(input);
    for (int i = 0; i < arguments.length; i++) {
      Parameter parameter = parameters.get(i);
      if (names.get(i).isEmpty()) {
        arguments[i] = parameter.getType() == ToolCall.class ? call : fromContext(parameter, call);
      }
    }
    try {
      return method.invoke(owner.target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception own ? own : e;
    }
  }

  private @Nullable Object fromContext(Parameter parameter, ToolCall call) {
    String name = nameOf(parameter);
    JsonValue value = call.context().find(name).orElse(JsonNull.NULL);
    try {
      if (value != JsonNull.NULL || isOptional(parameter)) {
        return Binding.restore(value, typeOf(parameter), name);
      }
    } catch (WritException unfit) {
      // Its message could show the value to a model.
    }
    throw ToolException.notApplied(
        "The run's context has no value '" + name + "' that this tool can use.");
  }
}
