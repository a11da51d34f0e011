package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.model.Message;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A model behind HTTP: a protocol over a transport. */
record RemoteModel(Settings settings, Protocol protocol, Transport transport)
    implements ModelClient {
  @Override
  public String model() {
    return settings.model();
  }

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call)
      throws IOException, InterruptedException {
    try {
      return transport.post(write(request), call, body -> read(body, call));
    } catch (ToolException e) {
      if (!e.code().equals(ErrorCode.MODEL_REFUSED)) {
        throw e;
      }
      return ModelReply.of(Message.assistant("", List.of()))
          .stop(ModelReply.Stop.REFUSED, e.failure().message());
    }
  }

  /** A request that cannot be written was not sent, and must not count as a lost reply. */
  private JsonNode write(ModelRequest request) {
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
