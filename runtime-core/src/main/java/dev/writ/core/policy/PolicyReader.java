package dev.writ.core.policy;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.core.policy.Selector.Kind;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks a policy as written, and gives its normal form: every rule a mapping, nothing empty. */
public final class PolicyReader {
  /** A grant's name is its path in the document. Only {@code files} has grants below it. */
  static final List<Grant> GRANTS =
      List.of(
          Grant.FILES_READ,
          Grant.FILES_WRITE,
          Grant.COMMANDS,
          Grant.HOSTS,
          Grant.PRIVATE_NETWORK,
          Grant.REDIRECTS,
          Grant.PROXY,
          Grant.SECRETS);

  /** The grants that are true or false. One that is on has the single entry "true". */
  static final List<Grant> SWITCHES = List.of(Grant.PRIVATE_NETWORK, Grant.REDIRECTS, Grant.PROXY);

  static final List<Ruling.Decision> DECISIONS = List.of(Ruling.Decision.DENY, Ruling.Decision.ASK);

  static final String CLASSIFY = "classify";

  private static final Pattern ENTRY = Pattern.compile("\\P{Cc}+");

  private static final Pattern HOST =
      Pattern.compile(
          "((\\*\\.)?[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]{0,252}|\\[[0-9A-Fa-f:.]{2,45}])(:[0-9]{1,5})?");
  private static final Pattern SECRET = Pattern.compile("[A-Za-z][\\w-]*:\\P{Cc}+");

  private final int maxNesting;
  private final Declared declared;

  public PolicyReader(int maxNesting, Declared declared) {
    this.maxNesting = maxNesting;
    this.declared = declared;
  }

  /**
   * Checks one rule that a person typed, with no settings.
   *
   * @throws WritException {@code invalid_policy}
   */
  public static Selector selector(String rule) {
    RuleReader reader = new RuleReader(new RuleExpressions(1, new Declared() {}, Set.of()));
    JsonObject normal =
        Document.of("rule", Json.from(rule))
            .check(ErrorCode.INVALID_POLICY, field -> reader.rule(field, Ruling.Decision.DENY));
    return Selector.in(normal).orElseThrow();
  }

  /** The normal form, which is meaningful only if nothing was reported. */
  public JsonObject read(Field policy) {
    Set<String> keys = new HashSet<>();
    GRANTS.forEach(grant -> keys.add(keys(grant).get(0)));
    DECISIONS.forEach(decision -> keys.add(decision.toString()));
    keys.add(CLASSIFY);
    keys.add(RuleReader.LIMITS);
    keys.add(TrustSet.KEY);
    policy.allow(keys);
    JsonObject trust = new TrustReader(declared).read(policy.section(TrustSet.KEY));
    Set<String> sets = new HashSet<>(declared.vouchedSets());
    sets.addAll(trust.members().keySet());
    RuleReader reader = new RuleReader(new RuleExpressions(maxNesting, declared, sets));
    JsonObject normal = grants(policy).with(TrustSet.KEY, trust.members().isEmpty() ? null : trust);
    for (Ruling.Decision decision : DECISIONS) {
      List<JsonObject> rules =
          policy.items(decision.toString()).stream()
              .map(rule -> reader.rule(rule, decision))
              .toList();
      normal = normal.with(decision.toString(), rules.isEmpty() ? null : rules);
    }
    List<JsonObject> limits = reader.limits(policy.items(RuleReader.LIMITS));
    normal = normal.with(RuleReader.LIMITS, limits.isEmpty() ? null : limits);
    JsonObject table = table(policy.section(CLASSIFY));
    return normal.with(CLASSIFY, table.members().isEmpty() ? null : table);
  }

  private static JsonObject table(Field table) {
    Map<String, JsonValue> normal = new HashMap<>();
    for (Map.Entry<String, Field> entry : table.members().entrySet()) {
      String key = entry.getKey();
      Kind kind = Kind.of(key).orElse(Kind.ACTION);
      if (kind == Kind.ACTION) {
        table.key(key).expected("command-prefix:TEXT or tool:GLOB");
      } else {
        Selector.check(table.key(key), kind, kind.nameIn(key));
      }
      if (entry.getValue().value().equals(Json.from(List.of()))) {
        entry.getValue().expected("at least one tag");
      }
      List<String> tags =
          table.items(key, tag -> tag.text(Selector.TAG, "an action tag, such as publish"));
      normal.put(key, Json.from(tags));
    }
    return JsonObject.of(normal);
  }

  static List<String> keys(Grant grant) {
    return List.of(grant.name().split("\\.", -1));
  }

  private static JsonObject grants(Field policy) {
    Field files = policy.section("files");
    files.allow("read", "write");
    JsonObject normal = Json.object();
    for (Grant grant : GRANTS) {
      List<String> path = keys(grant);
      String key = path.get(path.size() - 1);
      if (SWITCHES.contains(grant)) {
        normal = policy.find(key, Field::flag).orElse(false) ? normal.with(key, true) : normal;
      } else {
        List<String> entries =
            (path.size() > 1 ? files : policy).items(key, entry -> entry(grant, entry));
        normal = entries.isEmpty() ? normal : PolicyBuilder.append(normal, path, entries);
      }
    }
    return normal;
  }

  private static Optional<String> entry(Grant grant, Field entry) {
    if (grant.equals(Grant.HOSTS)) {
      return entry.text(
          HOST,
          "a host with no scheme or path, such as api.example.com, *.example.org or localhost:8080");
    }
    return grant.equals(Grant.SECRETS)
        ? entry.text(SECRET, "a source and a name, such as file:keys/model or process:vault")
        : entry.text(ENTRY, "one line of text");
  }
}
