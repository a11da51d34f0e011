package dev.writ.http;

import dev.writ.spi.TextFile;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What a reply says that its body is.
 *
 * @param name the type and subtype in lower case, or empty
 * @param charset the declared encoding, if this JVM knows it
 */
record MediaType(String name, Optional<Charset> charset) {
  private static final Pattern CHARSET = Pattern.compile(";\\s*charset=\"?([a-z0-9][\\w.:+-]*)");

  static MediaType of(HttpReply reply) {
    String header = reply.header("content-type").orElse("").toLowerCase(Locale.ROOT);
    return new MediaType(
        header.split(";", 2)[0].strip(),
        CHARSET
            .matcher(header)
            .results()
            .findFirst()
            .map(match -> match.group(1))
            .filter(Charset::isSupported)
            .map(Charset::forName));
  }

  boolean isHtml() {
    return name.equals("text/html") || name.equals("application/xhtml+xml");
  }

  boolean isJson() {
    return name.equals("application/json") || name.endsWith("+json");
  }

  /** The body as text, by default UTF-8; empty if it is binary or in another encoding. */
  Optional<String> decode(byte[] body) {
    try {
      var decoder = charset.orElse(StandardCharsets.UTF_8).newDecoder();
      String text = TextFile.withoutMark(decoder.decode(ByteBuffer.wrap(body)).toString());
      return text.indexOf('\0') < 0 ? Optional.of(text) : Optional.empty();
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }
}
