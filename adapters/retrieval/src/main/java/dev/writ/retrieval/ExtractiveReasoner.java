package dev.writ.retrieval;

import dev.writ.knowledge.Reasoner;
import dev.writ.knowledge.ReasoningRequest;
import dev.writ.tool.StepContext;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;

/**
 * Quotes the sentences that share the most terms with the question. A claim's confidence is the
 * share of the question's terms that its sentence has. It is no probability, and the sentence may
 * not answer the question.
 */
record ExtractiveReasoner(String language) implements Reasoner {
  private static final int MAX_CLAIMS = 3;
  private static final BigDecimal LEAST_SHARE = new BigDecimal("0.3");

  private record Candidate(Evidence evidence, String sentence, BigDecimal share) {}

  @Override
  public List<Claim> reason(ReasoningRequest request, StepContext context) throws IOException {
    List<Candidate> candidates = candidates(request);
    BigDecimal best =
        candidates.stream().map(Candidate::share).reduce(LEAST_SHARE, BigDecimal::max);
    List<Claim> claims = new ArrayList<>();
    Set<String> stated = new HashSet<>();
    for (Candidate candidate : candidates) {
      String statement = candidate.sentence().replaceAll("\\s+", " ");
      if (candidate.share().compareTo(best) == 0
          && claims.size() < MAX_CLAIMS
          && stated.add(statement)) {
        claims.add(
            Claim.of("c" + (claims.size() + 1), statement, candidate.share())
                .citing(candidate.evidence(), candidate.sentence()));
      }
    }
    return claims;
  }

  private List<Candidate> candidates(ReasoningRequest request) throws IOException {
    List<Candidate> candidates = new ArrayList<>();
    // A replay computes each share again, so with no language the terms must stay plain words.
    try (Analyzer analyzer =
        language.equals(Languages.ANY) ? new StandardAnalyzer() : new Languages()) {
      Set<String> asked = Set.copyOf(Languages.terms(analyzer, language, request.question()));
      for (Evidence evidence : request.evidence()) {
        for (String sentence : Spans.sentences(evidence.text())) {
          long shared =
              Languages.terms(analyzer, language, sentence).stream()
                  .distinct()
                  .filter(asked::contains)
                  .count();
          if (shared > 0) {
            candidates.add(
                new Candidate(
                    evidence,
                    sentence,
                    BigDecimal.valueOf(shared)
                        .divide(BigDecimal.valueOf(asked.size()), 3, RoundingMode.DOWN)));
          }
        }
      }
    }
    return candidates;
  }

  @Override
  public String version() {
    return "extractive-1/" + language;
  }
}
