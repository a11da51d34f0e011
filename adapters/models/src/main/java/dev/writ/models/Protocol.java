package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.error.WritException;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One provider's wire format. A stream is folded into the document that the provider would have
 * sent without streaming, so both kinds of reply are read by the same code.
 */
interface Protocol {
  /**
   * The body of a request.
   *
   * @throws WritException if this provider cannot take the request
   */
  ObjectNode write(ModelRequest request);

  /** Reads a stream to its terminal event, and passes on the answer's text as it comes. */
  JsonNode fold(ReplyBody events, Consumer<String> progress) throws IOException;

  /** The reply that a document holds, or empty if it is not one of this protocol's. */
  Optional<ModelReply> read(JsonNode document);
}
