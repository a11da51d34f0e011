package dev.writ.server;

import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The reply to one request. It begins with the first write, so until then a problem can take its
 * place. Each write is sent at once.
 */
final class Reply extends OutputStream {
  private final Transport transport;
  private final Map<String, String> headers = new LinkedHashMap<>();
  private int status = 200;
  private @Nullable OutputStream body;

  /**
   * Nothing that is served may be cached, framed, sniffed or run, unless the console says
   * otherwise.
   */
  Reply(Transport transport) {
    this.transport = transport;
    headers.put("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox");
    headers.put("X-Content-Type-Options", "nosniff");
    headers.put("Cross-Origin-Resource-Policy", "same-origin");
    headers.put("Cross-Origin-Opener-Policy", "same-origin");
    headers.put("Referrer-Policy", "no-referrer");
    headers.put("Cache-Control", "no-store");
  }

  Map<String, String> headers() {
    return headers;
  }

  void status(int code) {
    status = code;
  }

  boolean hasBegun() {
    return body != null;
  }

  /** Sends the whole body. */
  void send(String type, byte[] bytes) throws IOException {
    headers.put("Content-Type", type);
    headers.put("Content-Length", String.valueOf(bytes.length));
    begin().write(bytes);
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    OutputStream out = begin();
    out.write(bytes, offset, length);
    out.flush();
  }

  /** Marks the reply as whole. A route cannot do that by closing its stream and then failing. */
  void end() throws IOException {
    begin().close();
  }

  private OutputStream begin() throws IOException {
    if (body == null) {
      body = transport.reply(status, Map.copyOf(headers));
    }
    return body;
  }
}
