package dev.writ.core.event;

import dev.writ.core.plan.PlanValue;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.spi.Inbox;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request that waits for the host's transaction: a start, a signal, or a message.
 *
 * @param start the first event of the run. With a message it is there only if the session did not
 *     have that flow.
 */
public record Posting(RunEvent.@Nullable Started start, @Nullable Mail mail) {
  /** The form in which an inbox keeps it. */
  public String encode() {
    return new DataWriter()
        .put("start", start == null ? null : SetupCodec.write(start))
        .put("mail", mail == null ? null : MailForms.write(mail, new DataWriter()))
        .toJson()
        .toString();
  }

  public static Posting decode(Inbox.Item item, Function<JsonObject, PlanValue> plans) {
    DataReader in = new DataReader("", Json.parse(item.body()));
    return new Posting(
        in.has("start")
            ? SetupCodec.read(item.tenant(), item.run(), in.nested("start"), plans)
            : null,
        in.has("mail") ? MailForms.mail(in.nested("mail")) : null);
  }
}
