package dev.writ.http;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A proxy that the environment names, read as curl reads it.
 *
 * @param secure whether the proxy itself speaks TLS
 * @param endpoint where it listens
 * @param authorization the value of Proxy-Authorization, if its URL holds credentials
 */
record Proxy(boolean secure, Endpoint endpoint, Optional<String> authorization) {
  private static final Pattern FORM = Pattern.compile("(?i)(?:http(s)?://)?(?:(.*)@)?([^/@]+)/?");

  /** The proxy for a URL, or empty to connect directly. */
  static Optional<Proxy> of(Target target, Map<String, String> environment)
      throws NotSentException {
    String variable = target.secure() ? "HTTPS_PROXY" : "HTTP_PROXY";
    String url = setting(environment, variable);
    if (url.isEmpty() || exempt(target.endpoint(), setting(environment, "NO_PROXY"))) {
      return Optional.empty();
    }
    try {
      return Optional.of(parse(url));
    } catch (IllegalArgumentException e) {
      // Neither the value nor the cause is shown: they may hold a password.
      throw new NotSentException(
          variable + " is not a proxy's URL. Set it like http://proxy.example.com:3128.", null);
    }
  }

  private static Proxy parse(String url) {
    Matcher parts = FORM.matcher(url);
    if (!parts.matches() || (parts.group(2) != null && parts.group(2).contains("://"))) {
      throw new IllegalArgumentException();
    }
    boolean secure = parts.group(1) != null;
    return new Proxy(
        secure,
        Endpoint.parse(parts.group(3), secure ? 443 : 80)
            .orElseThrow(IllegalArgumentException::new),
        Optional.ofNullable(parts.group(2)).map(Proxy::basic));
  }

  private static String basic(String userInfo) {
    String pair = userInfo.contains(":") ? userInfo : userInfo + ":";
    String plain = URLDecoder.decode(pair.replace("+", "%2B"), StandardCharsets.UTF_8);
    return "Basic " + Base64.getEncoder().encodeToString(plain.getBytes(StandardCharsets.UTF_8));
  }

  private static String setting(Map<String, String> environment, String name) {
    String upper = environment.getOrDefault(name, "");
    return environment.getOrDefault(name.toLowerCase(Locale.ROOT), upper).strip();
  }

  private static boolean exempt(Endpoint endpoint, String noProxy) {
    return Pattern.compile("[,\\s]+")
        .splitAsStream(noProxy)
        .filter(entry -> !entry.isEmpty())
        .map(entry -> entry.replaceFirst("^\\*?\\.", ""))
        .anyMatch(
            entry ->
                entry.equals("*")
                    || endpoint.matches(entry)
                    || endpoint.matches("*." + entry)
                    || endpoint.literal().filter(ip -> Addresses.inBlock(entry, ip)).isPresent());
  }

  @Override
  public String toString() {
    return "the proxy " + endpoint;
  }
}
