package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.policy.Policy;
import dev.writ.run.Approver;
import dev.writ.run.Attachment;
import dev.writ.run.Feed;
import dev.writ.run.LimitUsage;
import dev.writ.run.Pause;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.tool.Step;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.function.Consumer;

/**
 * The runs of one tenant. Thread-safe. Whatever a method changes is durable when it returns; the
 * run itself goes on in the background, and {@link Run#await} waits for it.
 *
 * <p>Where a method takes a wait's id, the run's id will do while the run has ever had just one
 * wait of that kind. An answer that is sent again changes nothing. An <i>actor</i> is the name that
 * the journal gives to whoever decided. Writ does not authenticate it.
 *
 * <p>Any method throws a {@link WritException} with {@code not_found} for a run that this tenant
 * lacks, {@code closed} once the runtime is, and a {@code store_} code if the store fails. <b>A
 * change may have been stored even so</b>: read the run before asking again.
 */
@ImplementedByWrit
public interface Runs {
  /** Starts a live run with inputs from a map or a record, as {@link #start(RunRequest)} does. */
  default Run start(Flow flow, RunId id, Object inputs) {
    return start(RunRequest.of(flow, id).inputs(inputs));
  }

  /**
   * Starts a live run of a registered agent alone. The prompt is text, a record or any other value.
   *
   * <p>The agent is run as it is given, so its instructions and bounds may differ from the
   * registered one's. Two models that a provider made from equal settings count as one.
   *
   * @throws WritException {@code invalid_use} unless its tools, its models and the Java type of its
   *     answer are those of the registered agent of its name
   */
  default Run start(Agent agent, RunId id, Object prompt) {
    return start(RunRequest.of(agent, id, prompt));
  }

  /**
   * Starts a live run of a registered Java step alone. Its output is the run's {@linkplain
   * Run#result result}.
   */
  default <I> Run start(Step<I> step, RunId id, I input) {
    return start(RunRequest.of(step, id, input));
  }

  /**
   * Starts a run, or resumes and returns the one that has this id. That one keeps the plan that it
   * started with, even if the flow has been edited since.
   *
   * @throws WritException {@code invalid_manifest} or {@code invalid_input}, and no run is created;
   *     or {@code run_conflict} if the id belongs to another flow, mode, inputs or context
   */
  Run start(RunRequest request);

  /**
   * Like {@link #start(RunRequest)}, and records who started the run and why. A run that exists
   * keeps what it recorded.
   */
  Run start(RunRequest request, String actor, String reason);

  /** The session with this id, in which a registered agent answers. */
  default Session session(Agent agent, RunId id) {
    return session(agent.flow().build(), id);
  }

  /**
   * Like {@link #session(Agent, RunId)}, with a {@linkplain RunRequest#context(Object) context}.
   */
  default Session session(Agent agent, RunId id, Object context) {
    return session(RunRequest.of(agent.flow().build(), id).context(context));
  }

  /** The session with this id, in which a flow answers, such as an agent's with a policy. */
  default Session session(Flow flow, RunId id) {
    return session(RunRequest.of(flow, id));
  }

  /**
   * The session with the request's id. Its flow runs once for each message, which it gets as the
   * input {@code prompt}. If it has the input {@code messages}, that is the conversation so far.
   * The request gives any other inputs. If it gives no context, that of an existing session holds.
   */
  Session session(RunRequest request);

  /** A session that exists. Messages through this handle meet the flow that it has, not today's. */
  Session session(RunId id);

  /**
   * These runs, with starts, messages and named signals written in the connection's transaction.
   * They take effect if and only if it commits, and take no other connection. What they return is
   * the run as it would stand without waiting for that, so await it only after the commit. Every
   * other method acts at once.
   *
   * @throws WritException {@code invalid_use} if the store has no inbox, as only PostgreSQL's has
   */
  Runs joining(Connection connection);

  /**
   * The run as it stands.
   *
   * @throws WritException {@code not_found}
   */
  Run run(RunId id);

  /** Follows a run from its first event. */
  default Feed follow(RunId id) {
    return follow(id, "0");
  }

  /**
   * Follows a run's events and streamed text from a point on.
   *
   * @param cursor that of the last {@linkplain Feed.Update#cursor() update} that the reader has, or
   *     the sequence of its last event
   * @throws WritException {@code not_found}, or {@code invalid_input} if that is no cursor
   */
  Feed follow(RunId id, String cursor);

  /**
   * One page of this tenant's runs. Writ's own records, such as those of pauses, are listed only if
   * the query names their flow.
   */
  List<RunSummary> list(RunQuery query);

  /** How many runs {@link #list} finds, from the query's page on and whatever its limit. */
  long count(RunQuery query);

  /**
   * Takes a run as far as it can go: tries a blocked one again, sends the calls that are backing
   * off, and asks look-up hooks again.
   */
  Run resume(RunId id);

  /** Like {@link #resume(RunId)}, and records who asked and why, unless the run has finished. */
  Run resume(RunId id, String actor, String reason);

  /**
   * Stops a run for good. Nothing more is dispatched and its approvals are void. A write in flight
   * has two seconds to finish; then it is interrupted and left in doubt. Its child runs are
   * cancelled too. A finished run is unchanged.
   */
  Run cancel(RunId id, String actor, String reason);

  /** Approves without giving a reason. */
  default Run approve(String waitId, String actor) {
    return approve(waitId, actor, "");
  }

  /** Approves as somebody who has no role. */
  default Run approve(String waitId, String actor, String reason) {
    return approve(waitId, Approver.of(actor), reason);
  }

  /**
   * Allows one call with its exact arguments. If its rule needs further people, the wait stays open
   * for them. Approving it again changes nothing.
   *
   * @throws WritException {@code not_an_approver}, {@code approval_expired}, {@code wait_closed},
   *     {@code ambiguous_wait} or {@code not_found}
   */
  Run approve(String waitId, Approver by, String reason);

  /**
   * Approves other arguments in place of the call's own. That is a new call, which passes the
   * schema, the rules and the limits again, and may be denied or need further approvals. The step
   * gets its outcome, and a model is told what was really done. Throws as approving does.
   *
   * <p>The call that was asked about fails with {@code approval_amended}. If the new one raises a
   * question that this person was not asked, such as a further role or a limit, it is asked about
   * afresh, with its own expiry and timers.
   *
   * @param input all of the arguments, as a map, a record or a JSON value
   * @throws WritException {@code invalid_input} if they do not fit the tool's schema, and the wait
   *     stays open
   */
  Run approveWith(String waitId, Object input, Approver by, String reason);

  /** Refuses one call. A model that asked for it learns only that it was refused. */
  default Run deny(String waitId, String actor, String reason) {
    return deny(waitId, actor, reason, "");
  }

  /** Refuses as somebody who has no role. */
  default Run deny(String waitId, String actor, String reason, String message) {
    return deny(waitId, Approver.of(actor), reason, message);
  }

  /**
   * Refuses one call, which then fails with {@code approval_denied}. One person is enough, who
   * needs a role that could approve and may be the run's starter. Throws as approving does.
   *
   * @param reason for the journal and its readers. No model is shown it, or the actor.
   * @param message for the model that asked, which may repeat it to its user; or the empty string
   */
  Run deny(String waitId, Approver by, String reason, String message);

  /**
   * Gives a step the answer that it waits for.
   *
   * @throws WritException {@code invalid_input} if it does not fit the step's schema, and the wait
   *     stays open; or {@code wait_closed}, {@code ambiguous_wait} or {@code not_found}
   */
  Run signal(String waitId, Object answer, String actor, String reason);

  /**
   * Sends a run a named signal. It is kept until a step waits for that name, and signals of one
   * name are taken in the order of their arrival.
   *
   * <p>A run keeps up to 10,000 of a name. A Java step names its signal only when it waits, so
   * until then anything is kept, and the step passes over what does not fit.
   *
   * @param messageId 1 to 256 characters. A signal that is sent again under its id changes nothing,
   *     even after the run has finished.
   * @throws WritException {@code not_found} for a name that the flow never waits for; {@code
   *     invalid_input} if the value fits no step that does; {@code run_conflict} if the id was used
   *     for another value; {@code wait_closed} if the run has finished
   */
  Run signal(RunId id, String name, String messageId, Object value, String actor);

  /**
   * What is used and left of one of a policy's limits.
   *
   * @param policy the ceiling, or a {@linkplain dev.writ.flow.Plan#policy() plan's}
   * @param key a value for each expression of the limit's {@code per}
   * @throws WritException {@code not_found} if the policy has no such limit, or {@code
   *     invalid_input} for a key that does not fit it
   */
  LimitUsage usage(Policy policy, String limit, Object... key);

  /**
   * What is used and left, as of now, of each limit that a waiting call would count against. It is
   * empty for a wait that has closed or has no call.
   */
  List<LimitUsage.OfCall> usage(Wait wait);

  /**
   * Holds every call that the rule matches, in all of this tenant's runs and on every node, until
   * it is unpaused. Calls that are already on their way finish. Pausing again changes nothing.
   *
   * <p>In a cluster this takes a second. A pause denies the matching calls of an observed run, and
   * does not hold a dry run. Each pause and unpause is recorded as a run of the flow {@code
   * writ.pause}, which no purge takes. A run that no unpause has woken looks for itself after an
   * hour, and then at least once a day.
   *
   * @param rule {@code tool:GLOB}, {@code action:TAG} or {@code command-prefix:TEXT}
   * @return the tenant's pauses
   * @throws WritException {@code invalid_policy} if that is no rule
   */
  List<Pause> pause(String rule, String actor, String reason);

  /**
   * Ends the pause of exactly this rule, and wakes the runs that it held. Unpausing again only
   * wakes them again.
   *
   * @return the pauses that remain
   */
  List<Pause> unpause(String rule, String actor, String reason);

  /** The rules that are paused, oldest first. */
  List<Pause> pauses();

  /** What deriving a run would reuse, execute or be blocked by. This has no effect. */
  Preview preview(Derivation request);

  /**
   * Starts a retry, repair, fork or compensation, in its source's mode and workspace. All but a
   * compensation continue the source's spending.
   *
   * @throws WritException {@code derivation_blocked} or {@code already_claimed}, and no run is
   *     created
   */
  Run derive(Derivation request, String actor, String reason);

  /**
   * Records what became of a write in doubt, also in a run that has finished.
   *
   * @throws WritException {@code invalid_output} if the result does not fit the tool's schema,
   *     {@code still_running}, {@code wait_closed}, {@code ambiguous_wait} or {@code not_found}
   */
  Run reconcile(String waitId, Reconciliation finding, String actor, String reason);

  /**
   * Lets a run of a restored store make its {@code once} writes again. <b>Call it only when you
   * know that the run made none after the copy was taken.</b> It changes nothing in a run that is
   * not held.
   */
  Run release(RunId id, String actor, String reason);

  /**
   * Raises limits of a run's budget to the given totals. A run that waited for one goes on, and
   * redoes nothing.
   *
   * @throws WritException {@code invalid_input} if a counter has no limit, or a higher one
   */
  Run raiseBudget(RunId id, Budget limits, String actor, String reason);

  /**
   * Begins an observed run, or goes on with the one that has this id, under what that began with.
   */
  Observation observe(ObserveRequest request, RunId id);

  /**
   * Stores each conversation in a file of OpenAI-style chat messages, JSON Lines or an array, as a
   * finished observed run. Importing it again under the same request gives the same runs.
   *
   * <p>A role must be {@code system}, {@code developer}, {@code user}, {@code assistant}, {@code
   * tool} or {@code function}. Each assistant's message counts as a model call, with its {@code
   * usage} if it has one. A run's id is the conversation's, with a digest of its content and of the
   * request.
   *
   * @throws WritException {@code invalid_input}, with the place, and nothing is stored
   */
  void observe(ObserveRequest request, Path transcripts, Consumer<Run> each);

  /** Like {@link #observe(ObserveRequest, Path, Consumer)}, given the text of such a file. */
  void observeText(ObserveRequest request, String transcripts, Consumer<Run> each);

  /**
   * Gives an unfinished run evidence for its contract that no call shows. It is marked as attested.
   *
   * <p>{@code passed: false} in the details withdraws the evidence.
   *
   * @param kind {@code file}, {@code command}, {@code test}, {@code api}, {@code database}, {@code
   *     real_page}, {@code release} or {@code user}
   * @param details a map or a record, such as a release's {@code repository} and {@code tag}
   */
  Run attest(RunId id, String kind, Object details, String actor);

  /**
   * Opens an artifact, whose bytes are verified as they are read. The caller closes the stream.
   *
   * @throws WritException {@code not_found}; or {@code store_corrupt}, here or from the stream
   */
  InputStream artifact(String digest);

  /**
   * Stores a file as an artifact, for a run's inputs, a message or a signal to hold. The stream is
   * read to its end and not closed. A file that no run names is removed by the next collection
   * after its grace.
   *
   * @throws WritException {@code invalid_input} if the media type is none; {@code store_failed}
   */
  Attachment attach(String name, String mediaType, InputStream content);
}
