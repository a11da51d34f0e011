package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The pages of the host's own sign-in, to which the console sends people.
 *
 * @param signIn for those who are refused as unknown
 * @param signOut for those who want to leave
 */
record SignIn(@Nullable URI signIn, @Nullable URI signOut) {
  /** The console navigates there, so a scheme such as {@code javascript} would run in it. */
  static URI checked(String setting, URI page) {
    if (page.toString().isEmpty()
        || (page.isAbsolute() && !page.toString().matches("https?://.+"))) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          setting + " must be a path, or an http or https URL, not '" + page + "'.");
    }
    return page;
  }

  static @Nullable String text(@Nullable URI page) {
    return page == null ? null : page.toASCIIString();
  }

  /** Says who the caller is, and what the console needs to act for them. */
  static void me(Exchange exchange) throws IOException {
    Caller caller = exchange.caller();
    Map<String, String> headers = exchange.postHeaders();
    exchange.reply(
        Json.object()
            .with("name", caller.name())
            .with("tenant", caller.tenant().name())
            .with("role", caller.role().toString())
            .with("approverRoles", caller.approverRoles())
            .with("signOut", text(exchange.pages().signOut()))
            .with("headers", headers.isEmpty() ? null : headers));
  }
}
