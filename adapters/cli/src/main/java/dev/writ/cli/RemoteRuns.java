package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Preview;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Session;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.run.Approver;
import dev.writ.run.Attachment;
import dev.writ.run.Feed;
import dev.writ.run.LimitUsage;
import dev.writ.run.Pause;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import dev.writ.server.internal.RunLimits;
import dev.writ.spi.TextFile;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The runs of a running host. An action is posted, and the run then comes back whole as its
 * envelope, so it is shown as any other is.
 */
final class RemoteRuns implements Runs {
  private static final int PAGE = 1000;

  private final Link link;
  private final String name;
  private final Tenant tenant;

  /** The default tenant stands for whichever the token has. */
  RemoteRuns(Link link, Tenant wanted) {
    JsonObject caller = link.get("/me");
    this.link = link;
    this.name = caller.get("name").asText();
    this.tenant = Tenant.of(caller.get("tenant").asText());
    if (!wanted.equals(Tenant.DEFAULT) && !wanted.equals(tenant)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The token is of tenant " + tenant + ", not " + wanted + ". Use one of that tenant's.");
    }
  }

  /** A flow that is only a name stands for the host's flow of that name, whatever that says. */
  static Flow named(String flow) {
    return Flow.parse(Json.object().with("name", flow).toString());
  }

  /**
   * The host runs only its own flows, so a manifest is named, with a digest that the host's must
   * have.
   */
  private static JsonObject naming(Flow flow) {
    JsonObject manifest = flow.toJson().asObject();
    return Json.object()
        .with("flow", manifest.get("name"))
        .with("manifest", manifest.members().size() == 1 ? null : manifest.digest());
  }

  Map<String, JsonValue> inputsOf(Flow flow) {
    return planOf(flow).get("inputs").asObject().members();
  }

  Map<String, JsonValue> contextOf(Flow flow) {
    return planOf(flow).get("context").asObject().members();
  }

  private JsonObject planOf(Flow flow) {
    return link.get("/flows/" + Link.encode(naming(flow).get("flow").asText()));
  }

  /** The run once the host can take it no further. */
  Run await(RunId id) {
    link.await("/runs/" + id);
    return run(id);
  }

  @Override
  public Run start(RunRequest request) {
    return start(request, name, "");
  }

  @Override
  public Run start(RunRequest request, String actor, String reason) {
    return post(
        "/runs",
        terms(request)
            .with("reason", why(actor, reason).get("reason"))
            .with("id", request.id().value()));
  }

  private static JsonObject terms(RunRequest request) {
    if (request.workspace().isPresent()) {
      throw Host.theHostsOwn("--workspace");
    }
    return naming(request.flow())
        .with("inputs", request.inputs())
        .with("context", unlessEmpty(request.context()))
        .with("mode", request.mode().toString())
        .with("allowDeprecated", request.allowsDeprecated())
        .with("shadowGuard", request.shadowsGuard());
  }

  @Override
  public Session session(RunRequest request) {
    return new RemoteSession(this, link, request.id(), terms(request));
  }

  @Override
  public Session session(RunId id) {
    return new RemoteSession(this, link, id, JsonObject.EMPTY);
  }

  @Override
  public Runs joining(Connection connection) {
    throw new WritException(
        ErrorCode.INVALID_USE,
        "A running host cannot join a transaction of this process. Act after the commit.");
  }

  @Override
  public Run run(RunId id) {
    return link.get(
        "/runs/" + id + "/envelope", body -> Envelope.read(body, RunLimits.HIGHEST).run());
  }

  @Override
  public List<RunSummary> list(RunQuery query) {
    String filter = search(query);
    List<RunSummary> found = new ArrayList<>();
    Optional<String> after = query.after().map(RunJson::cursor);
    do {
      JsonObject page =
          link.get(
              filter
                  + "&limit="
                  + Math.min(PAGE, query.limit() - found.size())
                  + after.map(cursor -> "&after=" + Link.encode(cursor)).orElse(""));
      page.get("runs")
          .asList()
          .forEach(run -> found.add(RemoteValues.summary(tenant, run.asObject())));
      after = page.find("next").map(JsonValue::asText);
    } while (after.isPresent() && found.size() < query.limit());
    return found;
  }

  @Override
  public long count(RunQuery query) {
    if (query.after().isPresent()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A running host counts from the first page. Leave 'after' out of the query.");
    }
    return link.get(search(query) + "&limit=1&count=true").get("total").asLong();
  }

  /** The address of the runs that match. What the route has no parameter for is refused. */
  private String search(RunQuery query) {
    if (!query.tenant().orElse(tenant).equals(tenant)
        || !query.waitingFor().isEmpty()
        || !query.exceptFlows().isEmpty()
        || query.dueBy().isPresent()
        || query.needing().isPresent()
        || query.role().isPresent()
        || query.isUnindexed()
        || (query.isSessions() && query.isRestored())) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A running host selects the token's runs only by status, flow, id, parent, context, start, the cause of a block, and either sessions or restored runs. Leave the rest out of the query.");
    }
    return "/runs?status="
        + query.statuses().stream()
            .filter(status -> status != RunStatus.SKIPPED)
            .map(RunStatus::toString)
            .collect(Collectors.joining(","))
        + query.flow().map(flow -> "&flow=" + Link.encode(flow)).orElse("")
        + (query.idStartsWith().isEmpty() ? "" : "&id=" + Link.encode(query.idStartsWith()))
        + query.parent().map(run -> "&parent=" + Link.encode(run.value())).orElse("")
        + query.blockedBy().map(cause -> "&blockedBy=" + Link.encode(cause.code())).orElse("")
        + (query.isSessions() ? "&only=sessions" : "")
        + (query.isRestored() ? "&only=restored" : "")
        + (query.context().isEmpty() ? "" : "&fingerprints=" + String.join(",", query.context()))
        + query.startedSince().map(time -> "&since=" + time).orElse("")
        + query.startedBefore().map(time -> "&before=" + time).orElse("");
  }

  @Override
  public Run resume(RunId id) {
    return resume(id, name, "");
  }

  @Override
  public Run resume(RunId id, String actor, String reason) {
    return post("/runs/" + id + "/resume", why(actor, reason));
  }

  @Override
  public Run release(RunId id, String actor, String reason) {
    return post("/runs/" + id + "/release", why(actor, reason));
  }

  @Override
  public Run cancel(RunId id, String actor, String reason) {
    return post("/runs/" + id + "/cancel", why(actor, reason));
  }

  @Override
  public Run approve(String waitId, Approver by, String reason) {
    return answer(waitId, "approve", why(by, reason));
  }

  @Override
  public Run approveWith(String waitId, Object input, Approver by, String reason) {
    return answer(waitId, "approve", why(by, reason).with("input", Json.from(input)));
  }

  @Override
  public Run deny(String waitId, Approver by, String reason, String message) {
    return answer(
        waitId, "deny", why(by, reason).with("message", message.isEmpty() ? null : message));
  }

  @Override
  public Run signal(String waitId, Object answer, String actor, String reason) {
    return answer(waitId, "signal", why(actor, reason).with("answer", answer));
  }

  @Override
  public Run signal(RunId id, String signal, String messageId, Object value, String actor) {
    refuseAnother(actor);
    return post(
        "/runs/" + id + "/signal",
        Json.object()
            .with("name", signal)
            .with("messageId", messageId)
            .with("answer", Json.from(value)));
  }

  @Override
  public Run reconcile(String waitId, Reconciliation finding, String actor, String reason) {
    return answer(
        waitId,
        "reconcile",
        why(actor, reason)
            .with("outcome", finding.outcome())
            .with("result", finding.result() == JsonNull.NULL ? null : finding.result()));
  }

  @Override
  public Run raiseBudget(RunId id, Budget limits, String actor, String reason) {
    return post("/runs/" + id + "/raise", why(actor, reason).with("budget", limits.limits()));
  }

  @Override
  public Run attest(RunId id, String kind, Object details, String actor) {
    refuseAnother(actor);
    return post(
        "/runs/" + id + "/attest", Json.object().with("kind", kind).with("details", details));
  }

  @Override
  public LimitUsage usage(Policy policy, String limit, Object... key) {
    return usage(Json.object().with("policy", policy.toJson()), limit, List.of(key));
  }

  @Override
  public List<LimitUsage.OfCall> usage(Wait wait) {
    return link
        .get("/runs/" + wait.id().replaceFirst(":.*", "") + "/waits/" + Link.encode(wait.id()))
        .find("wait")
        .flatMap(open -> open.asObject().find("limits"))
        .map(JsonValue::asList)
        .orElse(List.of())
        .stream()
        .map(item -> RemoteValues.usageOfCall(item.asObject()))
        .toList();
  }

  /** Of a limit that one of the host's flows declares. */
  LimitUsage usage(Flow flow, String limit, List<?> key) {
    return usage(naming(flow), limit, key);
  }

  private LimitUsage usage(JsonObject source, String limit, List<?> key) {
    return RemoteValues.usage(link.post("/usage", source.with("limit", limit).with("key", key)));
  }

  @Override
  public List<Pause> pause(String rule, String actor, String reason) {
    return RemoteValues.pauses(link.post("/pause", why(actor, reason).with("rule", rule)));
  }

  @Override
  public List<Pause> unpause(String rule, String actor, String reason) {
    return RemoteValues.pauses(link.post("/unpause", why(actor, reason).with("rule", rule)));
  }

  @Override
  public List<Pause> pauses() {
    return RemoteValues.pauses(link.get("/pauses"));
  }

  @Override
  public Preview preview(Derivation request) {
    return RemoteValues.preview(derive(request, Json.object().with("preview", true)));
  }

  @Override
  public Run derive(Derivation request, String actor, String reason) {
    return runIn(derive(request, why(actor, reason)));
  }

  private JsonObject derive(Derivation request, JsonObject body) {
    Map<String, JsonValue> members = new HashMap<>(body.members());
    request.flow().ifPresent(flow -> members.putAll(naming(flow).members()));
    return link.post(
        "/runs/" + request.source() + "/" + request.kind(),
        JsonObject.of(members)
            .with("id", request.id().map(RunId::value).orElse(null))
            .with("from", request.steps().isEmpty() ? null : request.steps())
            .with("inputs", unlessEmpty(request.inputs())));
  }

  /** Begins an observed run, or goes on with it. The host answers each line itself. */
  GuardCommand.Task guard(ObserveRequest request, RunId id) {
    JsonObject run = link.post("/observations", terms(request).with("id", id.value()));
    return new GuardCommand.Task(
        run.find("contract").map(JsonValue::asText),
        event -> link.post("/runs/" + id + "/guard", event));
  }

  @Override
  public Observation observe(ObserveRequest request, RunId id) {
    throw new WritException(
        ErrorCode.INVALID_USE, "A running host takes reports only as the guard's lines.");
  }

  @Override
  public void observe(ObserveRequest request, Path transcripts, Consumer<Run> each) {
    observeText(request, TextFile.read(transcripts, 1 << 28, ErrorCode.INVALID_INPUT), each);
  }

  @Override
  public void observeText(ObserveRequest request, String text, Consumer<Run> each) {
    link.post("/transcripts", terms(request).with("transcripts", text))
        .get("ids")
        .asList()
        .forEach(id -> each.accept(run(RunId.of(id.asText()))));
  }

  @Override
  public Feed follow(RunId id, String cursor) {
    throw new WritException(
        ErrorCode.INVALID_USE, "A running host streams a run at /api/v1/runs/RUN/stream.");
  }

  @Override
  public InputStream artifact(String digest) {
    throw new WritException(
        ErrorCode.INVALID_USE,
        "A running host serves an artifact under its run: /api/v1/runs/RUN/artifacts/DIGEST.");
  }

  @Override
  public Attachment attach(String name, String mediaType, InputStream content) {
    throw new WritException(
        ErrorCode.INVALID_USE,
        "A running host takes no files over HTTP. Attach the file in the host.");
  }

  private static JsonObject terms(ObserveRequest request) {
    return request
        .settings()
        .with("context", unlessEmpty(request.context()))
        .with("workspace", request.workspace().map(Path::toString).orElse(null))
        .with("shadowGuard", request.shadowsGuard());
  }

  /**
   * The host records the token's name as the actor. A name that was given besides is kept in the
   * reason.
   */
  JsonObject why(String actor, String reason) {
    return Json.object()
        .with("reason", isAnother(actor) ? ("For " + actor + ". " + reason).strip() : reason);
  }

  private JsonObject why(Approver by, String reason) {
    if (!by.roles().isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "--role does not go with --url: a running host takes the roles from the token. Leave it out, and use a token that has the role.");
    }
    return why(by.name(), reason);
  }

  private static @Nullable JsonObject unlessEmpty(JsonObject values) {
    return values.members().isEmpty() ? null : values;
  }

  /** For an action that has no reason in which to keep another name. */
  void refuseAnother(String actor) {
    if (isAnother(actor)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The host records the token's name, " + name + ". Leave --actor out.");
    }
  }

  private boolean isAnother(String actor) {
    return !actor.equals(name) && !actor.equals(Host.user());
  }

  private Run answer(String waitId, String action, JsonObject body) {
    return post(
        "/runs/" + RunId.of(waitId.replaceFirst("(?s):.*", "")) + "/" + action,
        body.with("wait", waitId));
  }

  Run post(String path, JsonObject body) {
    return runIn(link.post(path, body));
  }

  Run runIn(JsonObject reply) {
    return run(RunId.of(reply.get("run").asText()));
  }
}
