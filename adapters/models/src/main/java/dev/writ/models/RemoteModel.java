package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.model.Message;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.PortableRequests;
import dev.writ.model.Replies;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A model behind HTTP: a protocol over a transport. */
final class RemoteModel implements ModelClient {
  /** How Anthropic, Gemini and OpenAI refuse a schema that they cannot compile to a grammar. */
  private static final Pattern SCHEMA_REFUSED =
      Pattern.compile(
          "(?i)grammar is too large|schema is too complex|too many states for serving|invalid schema for");

  private static final int MAX_REMEMBERED = 1000;

  private final Settings settings;
  private final Protocol protocol;
  private final Protocol notStrict;
  private final Transport transport;

  /** The digests of the schemas that the provider has refused in its strict mode. */
  private final Set<String> tooComplex = ConcurrentHashMap.newKeySet();

  RemoteModel(
      Settings settings, BiFunction<Settings, String, Protocol> protocols, Transport transport) {
    this.settings = settings;
    this.protocol = protocols.apply(settings, transport.host());
    this.notStrict =
        protocols.apply(new Settings(settings.values().with("strict", false)), transport.host());
    this.transport = transport;
  }

  @Override
  public String model() {
    return settings.model();
  }

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call)
      throws IOException, InterruptedException {
    try {
      ModelReply reply = send(PortableRequests.of(request), call);
      if (reply.stop() != ModelReply.Stop.FAILED || !Replies.isMalformed(reply.detail())) {
        return reply;
      }
      ModelReply slip = Replies.malformed(request).stop(ModelReply.Stop.COMPLETE, reply.detail());
      return reply.usage().map(slip::usage).orElse(slip);
    } catch (ToolException e) {
      if (e.code().equals(ErrorCode.INVALID_OUTPUT)) {
        return Replies.malformed(request).stop(ModelReply.Stop.COMPLETE, e.failure().message());
      } else if (!e.code().equals(ErrorCode.MODEL_REFUSED)) {
        throw e;
      }
      return ModelReply.of(Message.assistant("", List.of()))
          .stop(ModelReply.Stop.REFUSED, e.failure().message());
    }
  }

  /**
   * No provider publishes how large a grammar may be, so only its refusal shows that the schemas
   * must go without strict mode. Nothing is generated before such a refusal.
   */
  private ModelReply send(ModelRequest request, ToolCall call)
      throws IOException, InterruptedException {
    String schemas =
        Json.object()
            .with("tools", request.toJson().members().get("tools"))
            .with("output", request.output().orElse(null))
            .digest();
    if (!tooComplex.contains(schemas)) {
      JsonNode strict = write(protocol, request);
      try {
        return transport.post(strict, call, body -> read(body, call));
      } catch (ToolException e) {
        if (!e.code().equals(ErrorCode.PROVIDER_FAILED)
            || !SCHEMA_REFUSED.matcher(e.failure().message()).find()
            || strict.equals(write(notStrict, request))) {
          throw e;
        }
        if (tooComplex.size() < MAX_REMEMBERED) {
          tooComplex.add(schemas);
        }
      }
    }
    return transport.post(write(notStrict, request), call, body -> read(body, call));
  }

  /** A request that cannot be written was not sent, and must not count as a lost reply. */
  private static JsonNode write(Protocol protocol, ModelRequest request) {
    try {
      return protocol.write(request);
    } catch (WritException e) {
      throw ToolException.notApplied(e.failure().message()).withCode(ErrorCode.PROVIDER_FAILED);
    }
  }

  private ModelReply read(ReplyBody body, ToolCall call) throws IOException {
    Consumer<String> progress =
        text -> {
          if (!text.isEmpty()) {
            call.progress(text);
          }
        };
    JsonNode document =
        body.isStream(settings.stream()) ? protocol.fold(body, progress) : body.document();
    body.checkError(document);
    return protocol
        .read(document)
        .orElseThrow(
            () ->
                document.hasNonNull("error")
                    ? body.reported(document.path("error"))
                    : new ProtocolException(
                        "The reply from "
                            + transport.host()
                            + " is not in this provider's form. Check 'provider' and 'baseUrl'."));
  }

  @Override
  public void check(ModelRequest request) {
    protocol.write(request);
  }

  @Override
  public List<Secret> secrets() {
    return transport.secrets();
  }

  @Override
  public Map<Grant, List<String>> grants() {
    return transport.grants();
  }

  @Override
  public void authorise(Authority authority) {
    transport.authorise(authority);
  }

  @Override
  public void preflight(Authority authority) {
    transport.preflight(authority);
  }

  @Override
  public void release() {
    transport.release();
  }
}
