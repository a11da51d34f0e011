package dev.writ.samples.claims;

import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.FORBIDDEN;

import dev.writ.RunRequest;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.Attachment;
import dev.writ.run.RunId;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.server.ResponseStatusException;

/** Each customer has one chat, which is a session of the flow. */
@Service
class Chats {
  /** What the policy and the tools know of whom a chat serves. */
  record Context(String customer) {}

  record Prompt(String text, @Nullable Attachment receipt) {}

  private final Writ writ;
  private final Flow flow;
  private final JdbcClient database;

  Chats(Writ writ, Flow flow, JdbcClient database) {
    this.writ = writ;
    this.flow = flow;
    this.database = database;
  }

  Session of(Principal user) {
    String chat =
        database
            .sql("SELECT chat FROM customer WHERE login = ?")
            .param(user.getName())
            .query(String.class)
            .optional()
            .orElseThrow(() -> new ResponseStatusException(FORBIDDEN, "You are no customer."));
    return writ.session(RunRequest.of(flow, RunId.of(chat)).context(new Context(user.getName())));
  }

  /** The message joins the transaction, so the agent never sees it if its receipt is refused. */
  @Transactional
  public void send(Principal user, String messageId, Prompt prompt) {
    of(user).send(messageId, prompt, user.getName());
    if (prompt.receipt() != null) {
      register(prompt.receipt().artifact(), user.getName());
    }
  }

  /** A receipt belongs to the first customer who hands it in. */
  private void register(String digest, String customer) {
    database
        .sql("INSERT INTO receipt VALUES (?, ?) ON CONFLICT DO NOTHING")
        .params(digest, customer)
        .update();
    String owner =
        database
            .sql("SELECT customer FROM receipt WHERE digest = ?")
            .param(digest)
            .query(String.class)
            .single();
    if (!owner.equals(customer)) {
      throw new ResponseStatusException(CONFLICT, "Somebody else has claimed this receipt.");
    }
  }
}
