package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A host that knows people by a session cookie. */
class SignInTest {
  private static final class Cookies implements Authenticator {
    @Override
    public Optional<Caller> authenticate(Credentials request) {
      Optional<String> session = request.cookie("session");
      if (session.equals(Optional.of("guest"))) {
        throw new WritException(FORBIDDEN, "Guests have no role.");
      }
      return session.filter("b0=="::equals).map(known -> Caller.of("bo", Role.APPROVER));
    }

    @Override
    public Map<String, String> postHeaders(Credentials request) {
      return request.cookie("session").map(id -> Map.of("X-Csrf", "for " + id)).orElse(Map.of());
    }
  }

  private final Shop shop =
      new Shop(
          Store.inMemory(),
          server ->
              server
                  .authenticator(new Cookies())
                  .signIn(URI.create("https://id.example/in?to=writ"))
                  .signOut(URI.create("/out")));
  private final Client bo = shop.stranger.with("Cookie", "old_session=x; session=b0==; theme=dark");

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void only_a_stranger_is_sent_to_sign_in() {
    Client.Reply stranger = shop.stranger.get("/me");
    stranger.refused(401, "unauthenticated");
    assertThat(stranger.json().get("signIn").asText()).isEqualTo("https://id.example/in?to=writ");

    Client.Reply guest = shop.stranger.with("Cookie", "session=guest").get("/me");
    assertThat(guest.refused(403, "forbidden")).isEqualTo("Guests have no role.");
    assertThat(guest.json().members()).doesNotContainKey("signIn");
  }

  @Test
  void me_has_the_page_for_signing_out_and_the_headers_for_a_post() {
    JsonObject me = bo.get("/me").ok();
    assertThat(me.get("name").asText()).isEqualTo("bo");
    assertThat(me.get("signOut").asText()).isEqualTo("/out");
    assertThat(me.get("headers")).isEqualTo(Json.from(Map.of("X-Csrf", "for b0==")));

    try (Shop plain = new Shop()) {
      assertThat(plain.viewer.get("/me").ok().members()).doesNotContainKeys("signOut", "headers");
      assertThat(plain.stranger.get("/me").json().members()).doesNotContainKey("signIn");
    }
  }

  @Test
  void a_cookie_with_two_values_is_nobodys() {
    shop.stranger
        .with("Cookie", "session=b0==; session=guest")
        .get("/me")
        .refused(401, "unauthenticated");
  }

  @Test
  void a_cookie_approves_nothing_for_another_sites_page_or_form() {
    shop.refund("r1", "A-17", 500);
    String approve = "/runs/r1/approve";
    bo.with("Sec-Fetch-Site", "cross-site").post(approve, "").refused(403, "forbidden");
    bo.with("Origin", "https://elsewhere.example").post(approve, "").refused(403, "forbidden");
    bo.with("Content-Type", "text/plain")
        .post(approve, "{}")
        .refused(415, "unsupported_media_type");
    bo.with("Content-Type", "application/x-www-form-urlencoded")
        .post(approve, "")
        .refused(415, "unsupported_media_type");
    assertThat(shop.settled("r1").status()).isEqualTo(RunStatus.WAITING);

    bo.with("Sec-Fetch-Site", "same-origin").post(approve, "").ok();
    assertThat(shop.settled("r1").status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void a_script_with_a_token_may_still_send_an_empty_form() {
    shop.refund("r1", "A-17", 500);
    shop.approver
        .with("Content-Type", "application/x-www-form-urlencoded")
        .post("/runs/r1/approve", "")
        .ok();
  }

  @Test
  void a_setting_that_could_not_work_is_refused() {
    WritServer.Builder builder =
        WritServer.builder(shop.writ).token("t", Caller.of("ana", Role.VIEWER));
    assertThatThrownBy(() -> builder.signOut(URI.create("javascript:alert(1)")))
        .hasMessageContaining("signOut must be a path");
    assertThatThrownBy(() -> builder.signIn(URI.create("/in")).mount(1))
        .hasMessageContaining("need an authenticator");
    assertThatThrownBy(() -> builder.port(0).mount(1)).hasMessageContaining("does not listen");
  }
}
