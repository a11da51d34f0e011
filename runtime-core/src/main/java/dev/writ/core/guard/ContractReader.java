package dev.writ.core.guard;

import dev.writ.core.document.Field;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Checks a contract as written, and gives its normal form, in which nothing is empty. */
final class ContractReader {
  static final String OBJECTIVE = "objective";
  static final String SCOPE = "scope";
  static final String MUSTS = "must_and_must_not";
  static final String AUTHORIZATION = "authorization";
  static final String EVIDENCE = "completion_evidence";

  private static final String OBJECT = "primary_object";
  private static final String SURFACE = "delivery_surface";

  private ContractReader() {}

  static JsonObject read(Field contract) {
    contract.allow(List.of(OBJECTIVE, OBJECT, SURFACE, SCOPE, MUSTS, AUTHORIZATION, EVIDENCE));
    List<JsonObject> requirements = Requirement.read(contract.items(EVIDENCE));
    return Json.object()
        .with(OBJECTIVE, contract.require(OBJECTIVE).flatMap(ContractReader::text).orElse(null))
        .with(OBJECT, contract.find(OBJECT).flatMap(ContractReader::text).orElse(null))
        .with(SURFACE, lines(contract, SURFACE, (field, line) -> {}))
        .with(
            SCOPE,
            group(
                contract,
                SCOPE,
                Map.of("include", WriteScope::check, "exclude", WriteScope::check)))
        .with(
            MUSTS,
            group(
                contract, MUSTS, Map.of("must", ContractReader::must, "must_not", Clauses::check)))
        .with(
            AUTHORIZATION,
            group(
                contract,
                AUTHORIZATION,
                Map.of(
                    "allowed",
                    Clauses::check,
                    "requires_user",
                    Clauses::check,
                    "forbidden",
                    Clauses::check)))
        .with(EVIDENCE, requirements.isEmpty() ? null : requirements);
  }

  static Optional<String> text(Field field) {
    Optional<String> text = field.text();
    text.filter(String::isBlank).ifPresent(blank -> field.expected("text that is not blank"));
    return text.filter(written -> !written.isBlank());
  }

  private static void must(Field field, String line) {
    if (line.startsWith(Requirement.BY_KIND)
        || (field.passes(() -> Clauses.check(field, line)) && Clauses.rule(line).isPresent())) {
      field.report(
          "'must' takes prose, and enforces nothing. Require it under '" + EVIDENCE + "'.");
    }
  }

  private static @Nullable JsonObject group(
      Field contract, String key, Map<String, BiConsumer<Field, String>> checks) {
    Field group = contract.get(key, JsonObject.EMPTY);
    group.allow(checks.keySet());
    JsonObject normal = Json.object();
    for (Map.Entry<String, BiConsumer<Field, String>> list : new TreeMap<>(checks).entrySet()) {
      normal = normal.with(list.getKey(), lines(group, list.getKey(), list.getValue()));
    }
    return normal.members().isEmpty() ? null : normal;
  }

  private static @Nullable List<String> lines(
      Field parent, String key, BiConsumer<Field, String> check) {
    List<String> lines = new ArrayList<>();
    for (Field item : parent.items(key)) {
      text(item)
          .ifPresent(
              line -> {
                check.accept(item, line);
                lines.add(line);
              });
    }
    return lines.isEmpty() ? null : lines;
  }
}
