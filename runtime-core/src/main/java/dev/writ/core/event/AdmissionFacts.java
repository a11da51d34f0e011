package dev.writ.core.event;

import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.tool.ToolDescription;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What was found out, and allowed, before a run was created.
 *
 * @param pins what each tool's resolver fixed, by the tool's name
 * @param descriptions what each tool's discovery fetched
 * @param datasets the hash of each dataset's bytes
 * @param secrets those that its tools declare, so that a node without those tools can mask them too
 * @param generation of the newest store that knows every write of the run and of its sources
 */
public record AdmissionFacts(
    Map<String, JsonValue> pins,
    Map<String, ToolDescription> descriptions,
    Map<String, String> datasets,
    List<Secret> secrets,
    boolean allowsDeprecated,
    boolean shadowsGuard,
    long generation) {
  /** Of a run that has yet to be admitted. */
  public static AdmissionFacts nothing(
      boolean allowsDeprecated, boolean shadowsGuard, long generation) {
    return new AdmissionFacts(
        Map.of(), Map.of(), Map.of(), List.of(), allowsDeprecated, shadowsGuard, generation);
  }

  public JsonValue pinned(String tool) {
    return pins.getOrDefault(tool, JsonNull.NULL);
  }

  public Optional<ToolDescription> discovered(String tool) {
    return Optional.ofNullable(descriptions.get(tool));
  }

  public AdmissionFacts pinning(String tool, JsonValue pinned) {
    return pinned == JsonNull.NULL
        ? this
        : found(plus(pins, tool, pinned), descriptions, datasets, secrets);
  }

  public AdmissionFacts describing(ToolDescription tool) {
    return found(pins, plus(descriptions, tool.name(), tool), datasets, secrets);
  }

  public AdmissionFacts hashing(String dataset, String hash) {
    return found(pins, descriptions, plus(datasets, dataset, hash), secrets);
  }

  public AdmissionFacts declaring(Collection<Secret> declared) {
    return found(pins, descriptions, datasets, List.copyOf(declared));
  }

  private AdmissionFacts found(
      Map<String, JsonValue> pinned,
      Map<String, ToolDescription> described,
      Map<String, String> hashed,
      List<Secret> declared) {
    return new AdmissionFacts(
        pinned, described, hashed, declared, allowsDeprecated, shadowsGuard, generation);
  }

  private static <V> Map<String, V> plus(Map<String, V> map, String key, V value) {
    Map<String, V> more = new TreeMap<>(map);
    more.put(key, value);
    return Collections.unmodifiableMap(more);
  }

  public AdmissionFacts inGeneration(long other) {
    return new AdmissionFacts(
        pins, descriptions, datasets, secrets, allowsDeprecated, shadowsGuard, other);
  }
}
