package dev.writ.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import java.net.InetAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules for hosts and addresses. Nothing here connects or asks the system's resolver. */
class AuthoriseTest {
  private static final URI API = URI.create("https://api.test/");
  private static final Authority PUBLIC_API = Grants.of("hosts: [api.test]");

  private final Http http = resolving();

  private static Http resolving(String... literals) {
    return Http.builder()
        .environment(Map.of())
        .resolver(
            host -> {
              List<InetAddress> addresses = new ArrayList<>();
              for (String literal : literals) {
                addresses.add(InetAddress.getByName(literal));
              }
              return addresses;
            })
        .build();
  }

  private static void assertFails(ErrorCode code, String message, ThrowingCallable call) {
    WritException failure = catchThrowableOfType(WritException.class, call);
    assertThat(failure).hasMessageContaining(message).hasMessageNotContaining("hunter2");
    assertThat(failure.code()).isEqualTo(code);
  }

  @ParameterizedTest
  @CsvSource({
    "api.test, https://api.test:8443/a",
    "api.test:443, https://api.test",
    "API.Test., https://api.TEST./",
    "*.example.test, https://a.b.example.test",
    "*.example.test:8443, https://a.example.test:8443",
    "bücher.test, https://xn--bcher-kva.test",
    "xn--bcher-kva.test, https://BÜCHER.test",
    "my_service.test, https://my_service.test",
    "8.8.8.8, https://0x8.8.2056",
    "[2606:4700::1], https://[2606:4700:0:0:0:0:0:1]:8443"
  })
  void a_grant_covers_its_host_in_any_spelling(String grant, URI url) {
    assertThatCode(() -> http.authorise(url, Grants.of("hosts: ['" + grant + "']")))
        .doesNotThrowAnyException();
  }

  @ParameterizedTest
  @CsvSource({
    "api.test, https://other.test",
    "api.test, https://sub.api.test",
    "api.test, https://api.test.other.test/?key=hunter2",
    "api.test, https://other.test#@api.test",
    "api.test:443, https://api.test:8443",
    "*.example.test, https://example.test",
    "*.example.test, https://badexample.test",
    "*.8.8, https://8.8.8.8"
  })
  void a_grant_covers_nothing_else(String grant, URI url) {
    assertFails(
        ErrorCode.DENIED,
        "policy.hosts",
        () -> http.authorise(url, Grants.of("hosts: ['" + grant + "']")));
  }

  @Test
  void every_layer_must_grant_the_host() {
    Authority narrowed = Grants.of("hosts: [api.test]", "hosts: [other.test]");
    assertFails(ErrorCode.DENIED, "Add 'api.test'", () -> http.authorise(API, narrowed));
  }

  @ParameterizedTest
  @CsvSource({
    "ftp://api.test/, https://",
    "file:///notes, https://",
    "/relative, https://",
    "https://user:hunter2@api.test/, Authorization",
    "http://api.test/, is plain HTTP"
  })
  void only_https_without_credentials_passes_by_default(URI url, String advice) {
    assertFails(ErrorCode.DENIED, advice, () -> http.authorise(url, PUBLIC_API));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https:api.test",
        "https:///a",
        "https://api.test:0",
        "https://api.test:65536",
        "https://api%2etest",
        "https://api..test",
        "https://1.2.3.4.5",
        "https://1-5.0.0.1",
        "https://[fe80::1%25eth0]"
      })
  void a_url_with_no_clear_host_is_invalid(URI url) {
    assertFails(ErrorCode.INVALID_INPUT, "not valid", () -> http.authorise(url, PUBLIC_API));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1",
        "127.1",
        "0x7f.1",
        "0177.0.0.1",
        "2130706433",
        "0x7f000001",
        "127.0.0.1.",
        "１２７.0.0.1",
        "[::ffff:127.0.0.1]",
        "[::ffff:7f00:1]"
      })
  void every_spelling_of_loopback_is_loopback(String host) {
    URI url = URI.create("https://" + host);
    assertThat(Http.grantsFor(url))
        .containsExactly(
            entry(Grant.HOSTS, List.of("127.0.0.1")), entry(Grant.PRIVATE_NETWORK, List.of()));
    assertFails(
        ErrorCode.DENIED,
        "policy.privateNetwork",
        () -> http.authorise(url, Grants.of("hosts: [127.0.0.1]")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0.0.0.0",
        "10.1.2.3",
        "100.64.0.1",
        "127.9.9.9",
        "169.254.1.1",
        "172.31.255.255",
        "192.0.0.8",
        "192.0.2.1",
        "192.168.0.1",
        "198.19.0.1",
        "224.0.0.1",
        "240.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "::10.0.0.1",
        "::ffff:10.0.0.1",
        "::ffff:0:10.0.0.1",
        "64:ff9b::10.0.0.1",
        "64:ff9b:1::1",
        "2001::1",
        "2001:db8::1",
        "2002:a00:1::",
        "fc00::1",
        "fd12::1",
        "fe80::1",
        "fec0::1",
        "ff02::1"
      })
  void one_private_address_among_public_ones_needs_the_grant(String address) {
    Http mixed = resolving("8.8.8.8", address, "8.8.4.4");
    assertFails(ErrorCode.DENIED, "policy.privateNetwork", () -> mixed.preflight(API, PUBLIC_API));
    assertThatCode(() -> mixed.preflight(API, Grants.LOCAL)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "8.8.8.8",
        "100.128.0.0",
        "172.32.0.0",
        "223.255.255.255",
        "2606:4700::1",
        "64:ff9b::8.8.8.8"
      })
  void a_public_address_needs_only_its_host(String address) {
    assertThatCode(() -> resolving(address).preflight(API, PUBLIC_API)).doesNotThrowAnyException();
  }

  @Test
  void preflight_names_a_host_that_does_not_resolve() {
    assertFails(
        ErrorCode.NOT_FOUND, "Cannot resolve api.test", () -> http.preflight(API, PUBLIC_API));
  }

  @Test
  void a_url_asks_for_the_private_network_only_when_it_shows_the_need() {
    assertThat(Http.grantsFor(URI.create("https://API.test:8443/v1")))
        .containsExactly(entry(Grant.HOSTS, List.of("api.test")));
    assertThat(Http.grantsFor(URI.create("http://api.test"))).containsKey(Grant.PRIVATE_NETWORK);
    assertThat(Http.grantsFor(URI.create("https://app.localhost")))
        .containsKey(Grant.PRIVATE_NETWORK);
    assertThat(Http.grantsFor(URI.create("https://[0::1]")))
        .containsEntry(Grant.HOSTS, List.of("[::1]"));
  }

  @ParameterizedTest
  @CsvSource({
    "HTTPS://API.test.:443, https://api.test/",
    "https://api.test/a/./b/../c/..#top, https://api.test/a/",
    "https://api.test/a/%2e%2E/%61dmin?do=%64elete, https://api.test/admin?do=delete",
    "https://api.test/../a//b%2fc/é?q=%2b+, https://api.test/a//b%2Fc/%C3%A9?q=%2B+"
  })
  void a_url_has_one_normal_form(String url, String normal) {
    assertThat(Target.parse(url).url()).isEqualTo(normal).isEqualTo(Target.parse(normal).url());
  }

  @ParameterizedTest
  @CsvSource({
    "c, https://api.test/a/c",
    "../c?x=/, https://api.test/c?x=/",
    "/c//d, https://api.test/c//d",
    "?page=2, https://api.test/a/b?page=2",
    "'#top', https://api.test/a/b?page=/1",
    "//other.test, https://other.test/"
  })
  void a_location_is_relative_to_its_url(String location, String url) {
    assertThat(Target.parse("https://api.test/a/b?page=/1").resolve(location).url()).isEqualTo(url);
  }
}
