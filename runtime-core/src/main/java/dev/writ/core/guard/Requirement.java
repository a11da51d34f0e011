package dev.writ.core.guard;

import static dev.writ.core.json.JsonValues.texts;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.document.TextForm;
import dev.writ.core.policy.Selector;
import dev.writ.core.shell.Tags;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code completion_evidence}. Evidence of any of its kinds meets it.
 *
 * @param binding the {@code repository} and {@code tag} that a release must have
 * @param command the one command that counts as a run of the tests, if the contract names it
 */
record Requirement(
    String text,
    List<String> sources,
    SortedMap<String, String> binding,
    @Nullable String command) {
  static final String BY_KIND = "evidence:";
  static final List<String> BINDINGS = List.of("repository", "tag");

  private static final String TEXT = "requirement";
  private static final String SOURCES = "acceptable_sources";
  private static final String COMMAND = "command";
  private static final Pattern HEAD = Pattern.compile("(\\w++):.*+", Pattern.DOTALL);
  private static final Map<String, String> REMEDIES =
      Map.of(
          "file", "write the file",
          "command", "run the command so that it exits with 0",
          "test",
              "run the tests in the foreground after your last change, with no pipe, ';' or '||' after the command and no option that skips them",
          "api", "call the API successfully, for instance with curl --fail",
          "database", "query the database successfully",
          "real_page", "open the page in a real browser",
          "release", "publish the release",
          "user", "ask the user to confirm it");

  static List<JsonObject> read(List<Field> items) {
    List<JsonObject> normal = new ArrayList<>();
    Set<String> ids = new HashSet<>();
    for (Field item : items) {
      if (item.passes(() -> normal.add(read(item)))
          && !ids.add(fromJson(normal.get(normal.size() - 1)).id())) {
        item.report("This requirement is listed twice.");
      }
    }
    return normal;
  }

  private static JsonObject read(Field item) {
    item.allow(List.of(TEXT, SOURCES, COMMAND, BINDINGS.get(0), BINDINGS.get(1)));
    Set<String> kinds = Set.copyOf(Tags.EVIDENCE);
    Set<String> sources =
        new TreeSet<>(item.items(SOURCES, source -> source.oneOf("kind of evidence", kinds)));
    Optional<String> text = item.require(TEXT).flatMap(ContractReader::text);
    text.ifPresent(written -> check(item.at(TEXT), written, sources));
    JsonObject normal =
        Json.object().with(TEXT, text.orElse(null)).with(SOURCES, List.copyOf(sources));
    for (String key : BINDINGS) {
      normal = normal.with(key, item.find(key).flatMap(ContractReader::text).orElse(null));
      if (item.has(key) && !sources.equals(Set.of("release"))) {
        item.key(key)
            .report("'" + key + "' binds a release, so 'release' must be the only source.");
      }
    }
    Optional<String> command = item.find(COMMAND).flatMap(ContractReader::text);
    if (command.isPresent()
        && Selector.check(item.at(COMMAND), Selector.Kind.PREFIX, command.get())
        && !sources.equals(Set.of("test"))) {
      item.key(COMMAND).report("'command' names the tests, so 'test' must be the only source.");
    }
    return normal.with(COMMAND, command.orElse(null));
  }

  /** Checks the text against the sources, of which {@code evidence:KIND} is the default. */
  private static void check(Field field, String text, Set<String> sources) {
    Matcher head = HEAD.matcher(text);
    if (text.startsWith(BY_KIND)) {
      String kind = text.substring(BY_KIND.length());
      if (!Tags.EVIDENCE.contains(kind)) {
        field.unknown("kind of evidence", kind, Tags.EVIDENCE);
      } else if (sources.isEmpty()) {
        sources.add(kind);
      } else if (!sources.contains(kind)) {
        field.report("'" + SOURCES + "' must include '" + kind + "'.");
      }
    } else if (head.matches() && !Names.hint(head.group(1), List.of("evidence")).isEmpty()) {
      field.unknown("kind of requirement", head.group(1), List.of("evidence"));
    } else if (sources.isEmpty()) {
      field.report("A requirement in prose needs '" + SOURCES + "', such as [test].");
    }
  }

  static Requirement fromJson(JsonValue stored) {
    JsonObject json = stored.asObject();
    SortedMap<String, String> binding = new TreeMap<>();
    BINDINGS.forEach(key -> json.find(key).ifPresent(value -> binding.put(key, value.asText())));
    String command = json.find(COMMAND).map(JsonValue::asText).orElse(null);
    return new Requirement(json.get(TEXT).asText(), texts(json, SOURCES), binding, command);
  }

  String id() {
    if (command != null) {
      return text + ":" + command;
    }
    String release = binding.getOrDefault("repository", "") + "@" + binding.getOrDefault("tag", "");
    return binding.isEmpty() ? text : text + ":" + release;
  }

  boolean isMetBy(Proof evidence, TextForm form) {
    for (Map.Entry<String, String> bound : binding.entrySet()) {
      JsonValue found = evidence.details().members().get(bound.getKey());
      if (found == null || !form.same(found, Json.from(bound.getValue()))) {
        return false;
      }
    }
    return sources.contains(evidence.kind());
  }

  /** What an agent should do about it. */
  String remedy() {
    if (command != null) {
      return "To meet '%s', run exactly '%s' in the foreground after your last change, with no pipe, ';' or '||' after it."
          .formatted(text, command);
    }
    String remedy = sources.stream().map(REMEDIES::get).collect(Collectors.joining(", or "));
    String named =
        binding.entrySet().stream()
            .map(bound -> "the " + bound.getKey() + " " + bound.getValue())
            .collect(Collectors.joining(" and "));
    return "To meet '" + text + "', " + remedy + (named.isEmpty() ? "" : ", naming " + named) + ".";
  }
}
