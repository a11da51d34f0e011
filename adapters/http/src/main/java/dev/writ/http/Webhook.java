package dev.writ.http;

import static java.util.Objects.requireNonNull;

import dev.writ.Delivery;
import dev.writ.Subscriber;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Secret;
import dev.writ.run.Event;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A subscriber that posts each event to a URL, signed by the symmetric scheme of <a
 * href="https://www.standardwebhooks.com">Standard Webhooks</a> 1.0.0. The URL's host and the key
 * must be {@linkplain dev.writ.Subscription#policy(dev.writ.policy.Policy) granted}. Any reply but
 * a 2xx is a failure, and no redirect is followed. Immutable: each setting returns a copy.
 *
 * <p>Each attempt has its own {@code webhook-timestamp}, and a {@code v1} signature for each key.
 * {@code Retry-After} is obeyed. A 410 is a failure like any other.
 */
public final class Webhook implements Subscriber {
  private final URI url;
  private final List<Secret> keys;
  private final boolean hasDetails;
  private final Http http;

  private Webhook(URI url, List<Secret> keys, boolean hasDetails, Http http) {
    this.url = url;
    this.keys = keys;
    this.hasDetails = hasDetails;
    this.http = http;
  }

  /**
   * A webhook that says only which event it is.
   *
   * @param key {@code whsec_} and the Base64 of 24 to 64 random bytes. It is read for each request.
   */
  public static Webhook to(URI url, Secret key) {
    return new Webhook(requireNonNull(url, "url"), List.of(key), false, Http.create());
  }

  /** Signs with this key as well, so that the receiver can change from one to the other. */
  public Webhook alsoSignedWith(Secret key) {
    return new Webhook(
        url, Stream.concat(keys.stream(), List.of(key).stream()).toList(), hasDetails, http);
  }

  /**
   * Sends the event's data too. <b>That can hold a run's inputs and results.</b>
   *
   * <p>It is the member {@code details}.
   */
  public Webhook withDetails() {
    return new Webhook(url, keys, true, http);
  }

  /** Sends through this client, which is released when the runtime closes. */
  public Webhook client(Http client) {
    return new Webhook(url, keys, hasDetails, requireNonNull(client, "client"));
  }

  @Override
  public void check(Subscriber.Grants grants) {
    http.authorise(url, grants.authority());
    keys.forEach(key -> WebhookKey.parse(key, grants.secret(key)));
  }

  @Override
  public void receive(Delivery delivery) throws IOException, InterruptedException {
    String body = payload(delivery).toString();
    // The receiver compares this with its own clock, so it is the system's and not the runtime's.
    long now = Instant.now().getEpochSecond();
    HttpRequest request =
        HttpRequest.of("POST", url)
            .header("webhook-id", delivery.id())
            .header("webhook-timestamp", String.valueOf(now))
            .header(
                "webhook-signature",
                keys.stream()
                    .map(
                        key ->
                            WebhookKey.parse(key, delivery.secret(key))
                                .sign(delivery.id(), now, body))
                    .collect(Collectors.joining(" ")))
            .body("application/json", body.getBytes(StandardCharsets.UTF_8))
            .withoutRedirects();
    try (HttpReply reply = http.send(request, delivery.authority())) {
      if (reply.status() / 100 != 2) {
        throw ToolException.unavailable(
            request + " was answered with " + reply.status() + ".", reply.retryAfter());
      }
    }
  }

  private JsonObject payload(Delivery delivery) {
    Event event = delivery.event();
    return Json.object()
        .with("type", event.type())
        .with("timestamp", event.time().toString())
        .with(
            "data",
            Json.object()
                .with("tenant", event.tenant().name())
                .with("run", event.run().value())
                .with("sequence", event.sequence())
                .with("step", event.step().orElse(null))
                .with("wait", delivery.waitId().orElse(null))
                .with(
                    "messageId",
                    event.type().startsWith("turn.") ? event.data().members().get("id") : null)
                .with("details", hasDetails ? event.data() : null));
  }

  @Override
  public void release() {
    http.release();
  }
}
