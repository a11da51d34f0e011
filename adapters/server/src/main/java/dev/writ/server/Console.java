package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the console's files. They hold no data, so they need no token. */
final class Console {
  /** Trusted Types make it an error for any script to treat text as markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

  private static final Pattern FILE = Pattern.compile("/[a-z]+\\.(html|css|js|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private Console() {}

  static void serve(Exchange exchange, String method, String path) throws IOException {
    Matcher file = FILE.matcher(path.equals("/") ? "/index.html" : path);
    byte[] bytes =
        (file.matches() ? resource("console" + file.group()) : Optional.<byte[]>empty())
            .orElseThrow(
                () ->
                    new WritException(
                        ErrorCode.NOT_FOUND,
                        "There is nothing here. The API is under api/v1, below the console's address."));
    if (!method.equals("GET") && !method.equals("HEAD")) {
      throw exchange.wrongMethod(List.of("GET", "HEAD"));
    }
    exchange.replyHeaders().put("Content-Security-Policy", POLICY);
    exchange.reply(TYPES.get(file.group(1)) + "; charset=utf-8", bytes);
  }

  static Optional<byte[]> resource(String name) {
    try (InputStream bytes = Console.class.getResourceAsStream(name)) {
      return bytes == null ? Optional.empty() : Optional.of(bytes.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
