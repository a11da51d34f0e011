package dev.writ.samples.claims;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.INTERNAL_SERVER_ERROR;
import static org.springframework.http.HttpStatus.UNSUPPORTED_MEDIA_TYPE;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.Attachment;
import dev.writ.run.SessionTurn;
import java.io.IOException;
import java.io.InputStream;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.server.ResponseStatusException;

/** No request names a customer or a chat. Both follow from who has signed in. */
@RestController
class ChatController {
  private static final Logger LOG = LoggerFactory.getLogger(ChatController.class);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** What a customer sees of a turn. A failure's text is for operators, so it is left out. */
  record Turn(String id, String text, String status, @Nullable String answer) {
    static Turn of(SessionTurn turn) {
      return new Turn(
          turn.messageId(),
          turn.message().as(Chats.Prompt.class).text(),
          turn.status().toString(),
          turn.outputs().find("result").map(JsonValue::asText).orElse(null));
    }
  }

  private final Writ writ;
  private final Chats chats;

  ChatController(Writ writ, Chats chats) {
    this.writ = writ;
    this.chats = chats;
  }

  /** The client chooses the message's id, and sends it again until it has a reply. */
  @PutMapping("/chat/messages/{id}")
  @ResponseStatus(HttpStatus.ACCEPTED)
  void send(
      Principal user,
      @PathVariable String id,
      @RequestParam String text,
      @RequestParam Optional<MultipartFile> receipt)
      throws IOException {
    // The file is stored before the transaction, since that takes a connection of its own.
    Attachment file = receipt.isPresent() ? attach(receipt.get()) : null;
    chats.send(user, id, new Chats.Prompt(text, file));
  }

  /** Replies when the agent has answered or waits for a person, or else as the chat then stands. */
  @GetMapping("/chat")
  List<Turn> read(Principal user) {
    Session chat = chats.of(user);
    try {
      chat.await(PATIENCE);
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.NOT_FOUND)) {
        return List.of();
      } else if (!e.code().equals(ErrorCode.TIMEOUT)) {
        throw e;
      }
    }
    return chat.turns().stream().map(Turn::of).toList();
  }

  private Attachment attach(MultipartFile receipt) throws IOException {
    if (!MediaType.APPLICATION_PDF_VALUE.equals(receipt.getContentType())) {
      throw new ResponseStatusException(UNSUPPORTED_MEDIA_TYPE, "Send the receipt as a PDF file.");
    }
    try (InputStream content = receipt.getInputStream()) {
      return writ.attach("receipt.pdf", MediaType.APPLICATION_PDF_VALUE, content);
    }
  }

  @ExceptionHandler
  ProblemDetail problem(WritException e) {
    if (e.code().equals(ErrorCode.INVALID_INPUT)) {
      return ProblemDetail.forStatusAndDetail(BAD_REQUEST, e.getMessage());
    } else if (e.code().equals(ErrorCode.RUN_CONFLICT)) {
      return ProblemDetail.forStatusAndDetail(CONFLICT, "Another message has this id.");
    }
    LOG.error("A request to a chat failed.", e);
    return ProblemDetail.forStatus(INTERNAL_SERVER_ERROR);
  }
}
