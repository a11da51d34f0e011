package dev.writ.core.verify;

import dev.writ.core.document.Names;
import dev.writ.core.plan.Graph;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import dev.writ.verify.Rule;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writ's own rules. Each lists what is wrong, so one with nothing to check passes. Their votes are
 * replayed, so they never change.
 */
enum Baseline {
  EVIDENCE("claims.evidence", Rule.Category.EVIDENCE, eachGroup(Baseline::unsupported)),
  QUOTES("claims.quotes", Rule.Category.EVIDENCE, eachGroup(Baseline::misquoted)),
  HASHES("claims.hashes", Rule.Category.EVIDENCE, Baseline::altered),
  IDS("claims.ids", Rule.Category.STRUCTURAL, eachGroup(Baseline::ambiguous)),
  CONFIDENCE(
      "claims.confidence",
      Rule.Category.STRUCTURAL,
      eachGroup((claims, known) -> outOfRange(claims))),
  CIRCULARITY(
      "claims.circularity",
      Rule.Category.EPISTEMIC,
      eachGroup((claims, known) -> circular(claims))),
  CONTRADICTION(
      "claims.contradiction",
      Rule.Category.EPISTEMIC,
      eachGroup((claims, known) -> contradictory(claims))),
  ARTIFACTS("artifacts.intact", Rule.Category.ARTIFACT, Baseline::damaged);

  final String id;
  final Rule.Category category;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a static method.
  final Function<Case, Stream<String>> faults;

  Baseline(String id, Rule.Category category, Function<Case, Stream<String>> faults) {
    this.id = id;
    this.category = category;
    this.faults = faults;
  }

  private static Function<Case, Stream<String>> eachGroup(
      BiFunction<List<Claim>, Map<String, List<Evidence>>, Stream<String>> faults) {
    return about ->
        about.holders().stream().flatMap(holder -> faults.apply(Claim.in(holder), byId(about)));
  }

  private static Map<String, List<Evidence>> byId(Case about) {
    return about.evidence().stream().collect(Collectors.groupingBy(Evidence::id));
  }

  private static Stream<String> unsupported(List<Claim> claims, Map<String, List<Evidence>> known) {
    Set<String> ids = claims.stream().map(Claim::id).collect(Collectors.toSet());
    return claims.stream()
        .flatMap(
            claim ->
                claim.citations().isEmpty() && claim.supportedBy().isEmpty()
                    ? Stream.of(say(claim, "cites no evidence."))
                    : Stream.concat(
                        claim.citations().stream()
                            .map(Claim.Citation::evidence)
                            .filter(id -> !known.containsKey(id))
                            .map(
                                id ->
                                    say(
                                        claim,
                                        "cites '"
                                            + Names.brief(id)
                                            + "', which is not among the evidence.")),
                        claim.supportedBy().stream()
                            .filter(id -> !ids.contains(id))
                            .map(
                                id ->
                                    say(
                                        claim,
                                        "rests on '"
                                            + Names.brief(id)
                                            + "', which is not among the claims."))));
  }

  private static Stream<String> misquoted(List<Claim> claims, Map<String, List<Evidence>> known) {
    return claims.stream()
        .flatMap(
            claim ->
                claim.citations().stream()
                    .filter(
                        cited ->
                            known.getOrDefault(cited.evidence(), List.of()).stream()
                                .anyMatch(
                                    evidence ->
                                        plain(cited.quote()).isEmpty()
                                            || !plain(evidence.text())
                                                .contains(plain(cited.quote()))))
                    .map(
                        cited ->
                            say(
                                claim,
                                "quotes \""
                                    + Names.brief(cited.quote())
                                    + "\", which does not occur in '"
                                    + Names.brief(cited.evidence())
                                    + "'.")));
  }

  /** A quote may be wrapped differently, and compose its accents differently. */
  private static String plain(String text) {
    return java.text.Normalizer.normalize(text, java.text.Normalizer.Form.NFC)
        .replaceAll("(?U)\\s+", " ")
        .strip();
  }

  private static Stream<String> altered(Case about) {
    if (about.holders().isEmpty()) {
      return Stream.empty();
    }
    Map<String, List<Evidence>> known = byId(about);
    Stream<String> wrong =
        about.cited().stream()
            .filter(evidence -> !evidence.hash().equals(Evidence.hashOf(evidence.text())))
            .map(
                evidence ->
                    "The text of evidence '"
                        + Names.brief(evidence.id())
                        + "' does not have its hash.");
    Stream<String> stale =
        about.claims().stream()
            .flatMap(
                claim ->
                    claim.citations().stream()
                        .filter(
                            cited ->
                                known.getOrDefault(cited.evidence(), List.of()).stream()
                                    .anyMatch(
                                        evidence ->
                                            !cited
                                                .hash()
                                                .orElse(evidence.hash())
                                                .equals(evidence.hash())))
                        .map(
                            cited ->
                                say(
                                    claim,
                                    "cites '"
                                        + Names.brief(cited.evidence())
                                        + "' with another hash than it has.")));
    // A reader takes the evidence beside the claims for the real thing.
    Stream<String> forged =
        about.shown().stream()
            .filter(shown -> about.evidence().stream().noneMatch(real -> isCopy(shown, real)))
            .map(
                shown ->
                    "The output's evidence "
                        + Names.brief(shown.find("id").map(Object::toString).orElse("with no id"))
                        + " is not what any source gave.");
    return Stream.of(wrong, stale, forged).flatMap(faults -> faults);
  }

  private static boolean isCopy(JsonObject shown, Evidence real) {
    return Stream.of("id", "text", "source", "hash")
        .allMatch(member -> shown.find(member).map(real.toJson().get(member)::equals).orElse(true));
  }

  private static boolean isSame(Evidence one, Evidence other) {
    return one.text().equals(other.text())
        && one.source().equals(other.source())
        && one.hash().equals(other.hash());
  }

  private static Stream<String> ambiguous(List<Claim> claims, Map<String, List<Evidence>> known) {
    Set<String> seen = new HashSet<>();
    List<String> faults = new ArrayList<>();
    for (Claim claim : claims) {
      if (!seen.add(claim.id())) {
        faults.add(say(claim, "has the id of an earlier claim."));
      }
      for (Claim.Citation cited : claim.citations()) {
        List<Evidence> meant = known.getOrDefault(cited.evidence(), List.of());
        if (meant.stream().anyMatch(other -> !isSame(meant.get(0), other))) {
          faults.add(
              say(
                  claim,
                  "cites '"
                      + Names.brief(cited.evidence())
                      + "', which is the id of different pieces of evidence."));
        }
      }
    }
    return faults.stream();
  }

  private static Stream<String> outOfRange(List<Claim> claims) {
    return claims.stream()
        .filter(
            claim ->
                claim.confidence().signum() < 0 || claim.confidence().compareTo(BigDecimal.ONE) > 0)
        .map(
            claim ->
                say(
                    claim,
                    "has the confidence "
                        + Json.from(claim.confidence())
                        + ", which is not from 0 to 1."));
  }

  private static Stream<String> circular(List<Claim> claims) {
    Map<String, List<String>> support = new LinkedHashMap<>();
    claims.forEach(claim -> support.put(claim.id(), claim.supportedBy()));
    support.replaceAll(
        (id, others) -> others.stream().filter(support::containsKey).distinct().toList());
    return new Graph(support)
        .cycles().stream()
            .map(
                cycle ->
                    "These claims rest on each other: "
                        + Names.brief(String.join(" -> ", cycle))
                        + ".");
  }

  private static Stream<String> contradictory(List<Claim> claims) {
    Map<String, Claim> first = new HashMap<>();
    List<String> faults = new ArrayList<>();
    for (Claim claim : claims) {
      Claim other = first.putIfAbsent(Negations.subject(claim), claim);
      if (other != null && Negations.contradict(other, claim)) {
        faults.add(say(claim, "contradicts claim '" + Names.brief(other.id()) + "'."));
      }
    }
    return faults.stream();
  }

  /** Reading the store is an effect, so a replay needs no bytes. */
  private static Stream<String> damaged(Case about) {
    List<String> digests =
        about.artifacts().stream().map(Artifact::digest).distinct().sorted().toList();
    return digests.isEmpty()
        ? Stream.empty()
        : about
            .gate
            .intrinsic(
                "writ.artifacts",
                Json.from(digests),
                () ->
                    Json.from(
                        digests.stream()
                            .flatMap(digest -> about.gate.damage(digest).stream())
                            .limit(20)
                            .toList()))
            .asList()
            .stream()
            .map(JsonValue::asText);
  }

  private static String say(Claim claim, String fault) {
    return "Claim '" + Names.brief(claim.id()) + "' " + fault;
  }
}
