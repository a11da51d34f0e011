package dev.writ.server;

import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Approver;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One request and its reply, as a route sees them. It reaches only the runs of its caller's tenant.
 */
final class Exchange {
  private final Writ writ;
  private final Snapshots snapshots;
  private final Door door;
  private final Transport request;
  private final Reply reply;
  private Map<String, String> variables = Map.of();
  private Fields query = Fields.NONE;
  private Fields body = Fields.NONE;
  private @Nullable Caller caller;
  private @Nullable String about;

  Exchange(Writ writ, Snapshots snapshots, Door door, Transport request, Reply reply) {
    this.snapshots = snapshots;
    this.writ = writ;
    this.request = request;
    this.door = door;
    this.reply = reply;
  }

  void locate(Map<String, String> inPath) {
    variables = inPath;
    about = inPath.getOrDefault("run", inPath.get("session"));
  }

  /** Reads the query and the body, which is not done for a stranger. */
  void admit(Caller known, Route route, int maxBodyBytes) throws IOException {
    caller = known;
    query = new Fields("parameter", QueryString.parse(request.query())).only(route.query());
    if (route.method().equals("POST")) {
      Set<String> members = route.body();
      body = new Fields("member", read(maxBodyBytes));
      body = members == null ? body : body.only(members);
    }
  }

  private JsonObject read(int maxBytes) {
    try {
      byte[] bytes =
          header("Content-Length").map(Long::parseLong).orElse(0L) > maxBytes
              ? null
              : request.body().readNBytes(maxBytes + 1);
      if (bytes == null || bytes.length > maxBytes) {
        throw new WritException(
            ErrorCode.LIMIT_EXCEEDED, "A body may have " + maxBytes + " bytes.");
      } else if (bytes.length == 0 && !mayBeAForm()) {
        return JsonObject.EMPTY;
      } else if (!isJson()) {
        throw new WritException(
            Problems.UNSUPPORTED_MEDIA_TYPE,
            "Send the body with 'Content-Type: application/json'.");
      }
      return Json.parse(
              StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString())
          .asObject();
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.INVALID_JSON, "The body did not arrive whole, or is not UTF-8.", e);
    }
  }

  private boolean isJson() {
    return header("Content-Type").orElse("").matches("(?i)application/json *(;.*)?");
  }

  /**
   * A form must not pass for an empty body. A servlet filter may have read its content already, and
   * an old browser sends another site's form with cookies and no origin.
   */
  private boolean mayBeAForm() {
    return header("Content-Type").isPresent()
        && !isJson()
        && (header("Cookie").isPresent() || !header("Content-Length").equals(Optional.of("0")));
  }

  Caller caller() {
    return requireNonNull(caller);
  }

  String actor() {
    return caller().name();
  }

  Approver approver() {
    return Approver.of(actor(), caller().approverRoles());
  }

  Runs runs() {
    return writ.tenant(caller().tenant());
  }

  String variable(String name) {
    return requireNonNull(variables.get(name));
  }

  RunId id() {
    return RunId.of(variable("run"));
  }

  /** The session that the path names, on the flow that it has. */
  Session session() {
    return runs().session(RunId.of(variable("session")));
  }

  /** The run that the path names, or the newest run of its session. */
  Run run() {
    return variables.containsKey("session") ? session().run() : run(id());
  }

  Run run(RunId id) {
    return snapshots.read(runs(), caller().tenant(), id);
  }

  /** The id that the body gives a new run, or else a fresh one. A problem names it from now on. */
  RunId newId() {
    RunId id = body.text("id").map(RunId::of).orElseGet(RunId::random);
    about = body.text("id").orElse(null);
    return id;
  }

  /** The run that a problem is about. */
  Optional<String> about() {
    return Optional.ofNullable(about);
  }

  Fields query() {
    return query;
  }

  Fields body() {
    return body;
  }

  Optional<String> header(String name) {
    return request.header(name);
  }

  SignIn pages() {
    return door.pages();
  }

  Map<String, String> postHeaders() {
    return door.postHeaders(request);
  }

  Map<String, String> replyHeaders() {
    return reply.headers();
  }

  WritException wrongMethod(List<String> allowed) {
    replyHeaders().put("Allow", String.join(", ", allowed));
    return new WritException(
        Problems.METHOD_NOT_ALLOWED, "Use " + String.join(" or ", allowed) + " here.");
  }

  void reply(JsonValue json) throws IOException {
    reply(200, json);
  }

  void reply(int status, JsonValue json) throws IOException {
    reply.status(status);
    reply("application/json", json.toString().getBytes(StandardCharsets.UTF_8));
  }

  void reply(String type, byte[] bytes) throws IOException {
    reply.send(type, bytes);
  }

  void replyNothing() {
    reply.status(204);
  }

  /** Each write is sent at once. The reply ends when the route returns. */
  OutputStream stream(String type) {
    replyHeaders().put("Content-Type", type);
    return reply;
  }

  /** Sends bytes that a browser saves and never shows, whatever their name or content. */
  void download(String name, InputStream bytes) throws IOException {
    String file = name.replaceAll("(?s).*[/\\\\]", "").replaceAll("[\\p{Cc}\\p{Cf}*]", "_");
    replyHeaders()
        .put(
            "Content-Disposition",
            "attachment; filename*=UTF-8''"
                + URLEncoder.encode(
                        file.substring(Math.max(0, file.length() - 200)), StandardCharsets.UTF_8)
                    .replace("+", "%20"));
    bytes.transferTo(stream("application/octet-stream"));
  }
}
