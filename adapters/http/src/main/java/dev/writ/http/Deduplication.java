package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The servers that the host knows to deduplicate writes, and the header that each reads. */
final class Deduplication {
  /** Backwards, so that an exact name comes before a wildcard. */
  private final SortedMap<String, String> headers = new TreeMap<>(Comparator.reverseOrder());

  Deduplication(Map<String, String> keyHeaders) {
    keyHeaders.forEach(
        (host, header) -> {
          if (Endpoint.parse(host.replaceFirst("^\\*\\.", ""), Endpoint.ANY_PORT).isEmpty()) {
            throw new WritException(
                ErrorCode.INVALID_USE,
                "Expected a host such as api.example.com, with no scheme or path, not '"
                    + host
                    + "'.");
          }
          HttpRequest.checkHeader(header, "");
          headers.put(host, header.toLowerCase(Locale.ROOT));
        });
  }

  Optional<String> header(Target target) {
    return headers.entrySet().stream()
        .filter(entry -> target.endpoint().matches(entry.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }
}
