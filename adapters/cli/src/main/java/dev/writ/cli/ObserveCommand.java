package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.ObserveRequest;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import dev.writ.server.internal.Tally;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "observe",
    description = "Store chat transcripts as observed runs, and say what rules would have decided.")
final class ObserveCommand implements Subcommand {
  @Parameters(
      paramLabel = "TRANSCRIPTS",
      description = "Conversations as OpenAI chat messages: JSON Lines, or an array.")
  @Nullable Path transcripts;

  @Option(names = "--policy", paramLabel = "FILE", description = "The rules.")
  @Nullable Path policy;

  @Option(
      names = "--contract",
      paramLabel = "FILE",
      description = "A contract for each conversation.")
  @Nullable Path contract;

  @Option(
      names = "--budget",
      paramLabel = "COUNTER=TOTAL",
      description = "A limit for each conversation, such as toolCalls=20. Repeat for each counter.")
  List<String> limits = new ArrayList<>();

  @Mixin ContextOption context = new ContextOption();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    ObserveRequest request =
        ObserveRequest.named("transcript").budget(Inputs.budget(limits)).context(context.asText());
    request = policy == null ? request : request.policy(Policy.read(policy));
    request = contract == null ? request : request.contract(Contract.read(contract));
    if (!Files.exists(requireNonNull(transcripts))) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no file " + transcripts + ".");
    }
    Tally tally = new Tally();
    Runs runs = host.quietly().openOrCreate(owner.tenant);
    host.stopAtOnce();
    runs.observe(request, transcripts, run -> tally.add(run.id(), run.audit()));
    return TallyView.of(
        tally,
        "Observed only: nothing was controlled, and what the transcripts leave out was not seen.");
  }
}
