package dev.writ.eval;

import dev.writ.Runs;
import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.internal.Core;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Runs a changed agent or flow on recorded runs, and reports what it does otherwise. Not
 * thread-safe.
 *
 * <p>Each trial has a runtime of its own in memory. <b>Models are live, and no other tool's code is
 * called</b>: calls, approvals and signals get the recording's answers. A trial stops at a call
 * that neither the recording nor a stand-in answers. Java steps and rules do run, as in a replay.
 *
 * <pre>{@code
 * EvalReport report = Eval.of(support.model(newModel)).envelopes(Path.of("recordings")).run();
 * }</pre>
 *
 * <p>A trial's clock begins at the recording's time, and its timers do not wait. A recorded write
 * answers once for each time that it was made. Arguments must be equal, apart from the times and
 * ids that a step drew from its context. A call that was made with nobody asked is approved, and
 * reported as a new ask. A signal gets the recorded answer to the same name or, without a name, to
 * the same prompt. A budget gets its recorded raise, and discovery its recorded description. An
 * embedding model is answered from the recording like any tool. A tool's resolver runs as in a dry
 * run, and may look at the workspace.
 */
@ImplementedByWrit
public interface Eval {
  /** An evaluation of an agent alone. */
  static Eval of(Agent agent) {
    return of(agent.flow().build(), agent);
  }

  /** An evaluation of a flow, with the components that a host would register for it. */
  static Eval of(Flow flow, Component... components) {
    return Core.get(Core.Runtimes.class).eval(flow).register(components);
  }

  /** Adds components, such as prices or a source of secrets. */
  Eval register(Component... components);

  /** Sets the host's ceiling. By default there is none, whatever the recordings had. */
  Eval policy(Policy ceiling);

  /** Sets the limits under which recordings are read and trials run. */
  Eval limits(Limits limits);

  /**
   * Sets the trials' workspace. By default it is the manifest's folder, or else the recorded one.
   */
  Eval workspace(Path folder);

  /**
   * Adds envelopes: files, and the {@code .writ} files at any depth of folders. The envelope of a
   * child or a compensation counts as a part of its parent's, if that is among them.
   */
  Eval envelopes(Path... filesOrFolders);

  /**
   * Adds stored runs, which are only read. Each comes with the rest of its session, its children
   * and its own compensation.
   *
   * <p>An observed run has its user's messages only if a trust set has the source {@code user}.
   */
  Eval runs(Runs source, List<RunId> ids);

  /** Adds the one page of stored runs that the query selects now. */
  default Eval runs(Runs source, RunQuery query) {
    return runs(source, source.list(query).stream().map(RunSummary::id).toList());
  }

  /**
   * Adds each conversation in a file of OpenAI-style chat messages, to be run as a session.
   *
   * <p>A last message that nobody answered is left out. Today's tools say which calls are writes.
   */
  Eval transcripts(Path file);

  /**
   * Answers the calls to a tool that the recording cannot. For a write it makes up the result, and
   * must change nothing. It may throw a {@link dev.writ.tool.ToolException} as the tool would. If
   * it returns null or throws anything else, the call is unanswered.
   */
  Eval standIn(String tool, Tool.Action<JsonValue> answer);

  /**
   * Names reads whose results no write changes, such as a calculator's. Any other read is answered
   * from the recording only after the same writes as it followed there.
   */
  Eval unaffectedByWrites(String... reads);

  /**
   * Adds a judge in Java.
   *
   * <p>A judge that escalates or throws leaves the trial inconclusive.
   */
  Eval judge(String name, Judge judge);

  /** Adds a model that judges whether the evaluated agent meets the criteria. */
  Eval judge(String name, Model model, String criteria);

  /**
   * Adds a flow as a judge, which can call only models. Its input {@code prompt} is an object with
   * the {@linkplain Episode#toJson episodes} {@code recorded} and {@code evaluated}. Its result has
   * a {@code reason}, and a {@code result} of {@code pass}, {@code fail} or {@code escalate}.
   */
  Eval judge(Flow judge);

  /** Sets how many trials each recording gets. The default is 1. */
  Eval repeats(int trials);

  /**
   * Sets the most that all model calls may cost, those of judges and of earlier attempts at a
   * resumed evaluation included. Each call reserves its cost first, so every model needs a price.
   * The trials that do not fit are inconclusive.
   */
  Eval budget(BigDecimal money);

  /** Bounds each trial, and each model's vote. The default is ten minutes. */
  Eval timeout(Duration timeout);

  /** Sets who is told of each trial, on the thread that runs the evaluation. */
  Eval progress(Listener listener);

  /**
   * Keeps each trial in this file, and takes over those that it has. A trial that was {@linkplain
   * Finding.Kind#NOT_JUDGED not judged} is run again. <b>The file is in the clear, and a change to
   * Java code alone is not noticed</b>: delete it after one.
   *
   * <p>The file is refused if the flow, an agent, a model, the ceiling or the list of stand-ins or
   * judges has changed. Recordings, repeats and budget may be added. A kill loses the trial that
   * was under way, and the budget does not learn what that one cost.
   */
  Eval resumeFrom(Path file);

  /**
   * Runs the trials, one after another. Every recording is read before any model is called.
   *
   * @throws WritException if the flow, a setting or a recording is invalid, if there is no
   *     recording, or if a model lacks its secret, grant or price; {@code run_conflict} if the file
   *     to resume from is another evaluation's; {@code cancelled} on an interrupt
   */
  EvalReport run();

  /** Hears of an evaluation's progress. */
  @FunctionalInterface
  interface Listener {
    /** One more trial has its result. What this throws ends the evaluation. */
    void finished(Trial trial, int done, int total);
  }
}
