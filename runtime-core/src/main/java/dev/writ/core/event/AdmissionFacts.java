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
    return new AdmissionFacts(
        pinned == JsonNull.NULL ? pins : plus(pins, tool, pinned),
        descriptions,
        datasets,
        secrets,
        allowsDeprecated,
        shadowsGuard,
        generation);
  }

  public AdmissionFacts describing(ToolDescription tool) {
    return new AdmissionFacts(
        pins,
        plus(descriptions, tool.name(), tool),
        datasets,
        secrets,
        allowsDeprecated,
        shadowsGuard,
        generation);
  }

  public AdmissionFacts hashing(String dataset, String hash) {
    return new AdmissionFacts(
        pins,
        descriptions,
        plus(datasets, dataset, hash),
        secrets,
        allowsDeprecated,
        shadowsGuard,
        generation);
  }

  public AdmissionFacts declaring(Collection<Secret> declared) {
    return new AdmissionFacts(
        pins,
        descriptions,
        datasets,
        List.copyOf(declared),
        allowsDeprecated,
        shadowsGuard,
        generation);
  }

  private static <V> Map<String, V> plus(Map<String, V> map, String key, V value) {
    Map<String, V> more = new TreeMap<>(map);
    more.put(key, value);
    return Collections.unmodifiableMap(more);
  }
}
