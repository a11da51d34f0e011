package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Refuses what a site's robots.txt disallows, by RFC 9309. It remembers a file for one call only: a
 * shared cache would let one run use what another's policy fetched.
 */
final class Robots implements Http.HopCheck {
  /** The RFC asks that at least 500 KiB be parsed. */
  private static final int MAX_BYTES = 512 << 10;

  private final Dispatch page;
  private final Http.HopCheck redirectCheck;
  private final Map<String, RobotRules> rules = new HashMap<>();

  Robots(Dispatch page, Http.HopCheck redirectCheck) {
    this.page = page;
    this.redirectCheck = redirectCheck;
  }

  @Override
  public void before(HttpRequest request) throws IOException, InterruptedException {
    Target target = request.target();
    RobotRules site = rules.get(target.origin());
    if (site == null) {
      site = RobotRules.parse(download(target.resolve("/robots.txt")));
      rules.put(target.origin(), site);
    }
    if (!site.allows(target)) {
      throw new WritException(
          ErrorCode.DENIED,
          "The robots.txt of " + target.origin() + " disallows this page. Use another source.");
    }
  }

  private byte[] download(Target file) throws IOException, InterruptedException {
    try (HttpReply reply =
        page.http()
            .send(
                HttpRequest.of("GET", file),
                page.call().authority(),
                redirectCheck,
                Http.HopCheck.NONE)) {
      page.checkAvailable(reply);
      int status = reply.status();
      if (status / 100 == 2) {
        return wholeLines(reply.body().readNBytes(MAX_BYTES));
      } else if (status / 100 == 4 && status != 429) {
        return new byte[0]; // No file, so no rules.
      }
      throw new WritException(
          ErrorCode.TOOL_FAILED,
          "%s answered %s, so no page of the site may be fetched. %s"
              .formatted(
                  file.url(),
                  status,
                  status / 100 == 3 ? FetchPage.GRANT_REDIRECTS : "Try again later."));
    }
  }

  /** Half of an Allow line would allow more than the whole. */
  private static byte[] wholeLines(byte[] file) {
    int end = file.length;
    while (file.length == MAX_BYTES && end > 0 && file[end - 1] != '\n' && file[end - 1] != '\r') {
      end--;
    }
    return Arrays.copyOf(file, end);
  }
}
