package dev.writ.core.verify;

import static dev.writ.core.document.Names.brief;

import dev.writ.core.document.TextForm;
import dev.writ.core.event.Intrinsics;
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
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writ's own rules. Each lists what is wrong, so one with nothing to check passes. Their votes are
 * replayed, so they never change.
 */
final class Baseline {
  /** One rule, which adds the faults that it finds. */
  record Check(String id, Rule.Category category, Consumer<Baseline> code) {}

  static final List<Check> CHECKS =
      List.of(
          new Check("claims.evidence", Rule.Category.EVIDENCE, eachGroup(Baseline::support)),
          new Check("claims.quotes", Rule.Category.EVIDENCE, eachGroup(Baseline::quotes)),
          new Check("claims.hashes", Rule.Category.EVIDENCE, Baseline::hashes),
          new Check("claims.ids", Rule.Category.STRUCTURAL, eachGroup(Baseline::ids)),
          new Check("claims.confidence", Rule.Category.STRUCTURAL, eachGroup(Baseline::confidence)),
          new Check("claims.circularity", Rule.Category.EPISTEMIC, eachGroup(Baseline::cycles)),
          new Check("claims.contradiction", Rule.Category.EPISTEMIC, eachGroup(Baseline::denials)),
          new Check("artifacts.intact", Rule.Category.ARTIFACT, Baseline::artifacts));

  private final SubjectValue subject;
  private final List<Evidence> cited;
  private final Map<String, List<Evidence>> citedById;
  private final List<String> faults = new ArrayList<>();

  Baseline(SubjectValue subject) {
    this.subject = subject;
    this.cited = subject.cited();
    this.citedById = cited.stream().collect(Collectors.groupingBy(Evidence::id));
  }

  List<String> faults(Check check) {
    faults.clear();
    check.code().accept(this);
    return List.copyOf(faults);
  }

  private static Consumer<Baseline> eachGroup(BiConsumer<Baseline, List<Claim>> check) {
    return self -> self.subject.holders().forEach(holder -> check.accept(self, Claim.in(holder)));
  }

  private List<Evidence> meantBy(Claim.Citation citation) {
    return citedById.getOrDefault(citation.evidence(), List.of());
  }

  private void support(List<Claim> claims) {
    Set<String> ids = claims.stream().map(Claim::id).collect(Collectors.toSet());
    for (Claim claim : claims) {
      if (claim.citations().isEmpty() && claim.supportedBy().isEmpty()) {
        fault(claim, "cites no evidence.");
      }
      for (Claim.Citation citation : claim.citations()) {
        if (meantBy(citation).isEmpty()) {
          fault(
              claim,
              "cites '" + brief(citation.evidence()) + "', which is not among the evidence.");
        }
      }
      for (String id : claim.supportedBy()) {
        if (!ids.contains(id)) {
          fault(claim, "rests on '" + brief(id) + "', which is not among the claims.");
        }
      }
    }
  }

  private void quotes(List<Claim> claims) {
    for (Claim claim : claims) {
      for (Claim.Citation citation : claim.citations()) {
        String quote = plain(citation.quote());
        if (meantBy(citation).stream()
            .anyMatch(meant -> quote.isEmpty() || !plain(meant.text()).contains(quote))) {
          fault(
              claim,
              "quotes \"%s\", which does not occur in '%s'."
                  .formatted(brief(citation.quote()), brief(citation.evidence())));
        }
      }
    }
  }

  /** A quote may be wrapped differently, and compose its accents differently. */
  private static String plain(String text) {
    return TextForm.NFC.of(text).replaceAll("(?U)\\s+", " ").strip();
  }

  private void hashes() {
    for (Evidence evidence : cited) {
      if (!evidence.hash().equals(Evidence.hashOf(evidence.text()))) {
        faults.add("The text of evidence '" + brief(evidence.id()) + "' does not have its hash.");
      }
    }
    for (Claim claim : subject.claims()) {
      for (Claim.Citation citation : claim.citations()) {
        String hash = citation.hash().orElse(null);
        if (hash != null && meantBy(citation).stream().anyMatch(one -> !hash.equals(one.hash()))) {
          fault(claim, "cites '" + brief(citation.evidence()) + "' with another hash than it has.");
        }
      }
    }
    // A reader trusts the evidence that is shown beside the claims, so it must be a true copy.
    Map<JsonValue, List<Evidence>> used =
        subject.used().stream().collect(Collectors.groupingBy(one -> Json.from(one.id())));
    for (JsonObject shown : subject.shown()) {
      Optional<JsonValue> id = shown.find("id");
      List<Evidence> originals =
          id.isPresent() ? used.getOrDefault(id.get(), List.of()) : subject.evidence();
      if (originals.stream().noneMatch(original -> isCopy(shown, original))) {
        String name = brief(id.map(Object::toString).orElse("with no id"));
        faults.add("The output's evidence " + name + " is not what any source gave.");
      }
    }
  }

  private static boolean isCopy(JsonObject shown, Evidence real) {
    return Stream.of("id", "text", "source", "hash")
        .allMatch(member -> shown.find(member).map(real.toJson().get(member)::equals).orElse(true));
  }

  private void ids(List<Claim> claims) {
    Set<String> seen = new HashSet<>();
    for (Claim claim : claims) {
      if (!seen.add(claim.id())) {
        fault(claim, "has the id of an earlier claim.");
      }
      for (Claim.Citation citation : claim.citations()) {
        List<Evidence> meant = meantBy(citation);
        if (!meant.stream().allMatch(other -> isCopy(other.toJson(), meant.get(0)))) {
          String id = brief(citation.evidence());
          fault(claim, "cites '" + id + "', which is the id of different pieces of evidence.");
        }
      }
    }
  }

  private void confidence(List<Claim> claims) {
    for (Claim claim : claims) {
      BigDecimal confidence = claim.confidence();
      if (confidence.signum() < 0 || confidence.compareTo(BigDecimal.ONE) > 0) {
        fault(claim, "has the confidence " + Json.from(confidence) + ", which is not from 0 to 1.");
      }
    }
  }

  private void cycles(List<Claim> claims) {
    Map<String, List<String>> support = new LinkedHashMap<>();
    claims.forEach(claim -> support.put(claim.id(), claim.supportedBy()));
    support.replaceAll(
        (id, others) -> others.stream().filter(support::containsKey).distinct().toList());
    for (List<String> cycle : new Graph(support).cycles()) {
      faults.add("These claims rest on each other: " + brief(String.join(" -> ", cycle)) + ".");
    }
  }

  private void denials(List<Claim> claims) {
    Map<String, Claim> first = new HashMap<>();
    for (Claim claim : claims) {
      Claim other = first.putIfAbsent(Negations.subject(claim), claim);
      if (other != null && Negations.contradict(other, claim)) {
        fault(claim, "contradicts claim '" + brief(other.id()) + "'.");
      }
    }
  }

  /** Reading the store is an effect, so a replay needs no bytes. */
  private void artifacts() {
    VerifiedStep gate = subject.gate();
    List<String> digests =
        subject.artifacts().stream().map(Artifact::digest).distinct().sorted().toList();
    if (!digests.isEmpty()) {
      Stream<String> damage = digests.stream().flatMap(digest -> gate.damage(digest).stream());
      gate.intrinsic(
              Intrinsics.ARTIFACTS, Json.from(digests), () -> Json.from(damage.limit(20).toList()))
          .asList()
          .forEach(fault -> faults.add(fault.asText()));
    }
  }

  private void fault(Claim claim, String fault) {
    faults.add("Claim '" + brief(claim.id()) + "' " + fault);
  }
}
