package dev.writ.packs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.http.Http;
import dev.writ.policy.Policy;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FetchTest extends Project {
  private Server server;
  private String greet;

  @BeforeEach
  void serve() throws IOException {
    server = new Server();
    greet = publish(server, "greet", GREET);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private static String publish(Server on, String name, Map<String, String> files)
      throws IOException {
    byte[] archive = tarGz("", files);
    return entry(name, on.serve("/" + Contents.sha256(archive).substring(7, 15), archive), archive);
  }

  private Path cached(String path) {
    return folder.resolve("cache").toFile().listFiles()[0].toPath().resolve(path);
  }

  @Test
  void a_pack_is_fetched_once_and_then_works_offline() throws IOException {
    Packs offline = packs().offline().locked().build();
    assertRefused(
        () -> packs().offline().build().read(manifest(greet)), Packs.UNAVAILABLE, "Offline");
    assertThat(server.requests).isEmpty();

    read(greet);
    read(greet);
    server.close();

    assertThat(said(offline.read(manifest(greet)))).isEqualTo("Hello");
    assertThat(server.requests).hasSize(1);
  }

  @Test
  void the_hosts_own_client_makes_the_requests() throws IOException {
    Http.Builder client =
        Http.builder().resolver(name -> List.of(InetAddress.getByName("127.0.0.1")));
    Path manifest = manifest(greet.replace("127.0.0.1", "packs.test"));

    assertThat(said(packs().http(client::build).build().read(manifest))).isEqualTo("Hello");
    assertThat(Files.readString(manifest)).contains("packs.test");
    assertThat(server.requests).hasSize(1);
  }

  @Test
  void an_edited_cache_is_refused_offline_and_mended_online() throws IOException {
    read(greet);
    Files.writeString(cached("flows/hello.yaml"), HELLO.replace("with: Hello", "with: Edited"));

    assertRefused(
        () -> packs().offline().build().read(manifest(greet)),
        Packs.UNAVAILABLE,
        "unchanged in the cache");
    assertThat(said(packs().locked().build().read(manifest(greet)))).isEqualTo("Hello");
  }

  @Test
  void a_pinned_source_that_disagrees_with_the_lock_file_is_refused_even_unlocked()
      throws IOException {
    read(greet);
    Files.writeString(
        lock(), Files.readString(lock()).replaceFirst("sha256:\\w+", "sha256:" + "0".repeat(64)));

    assertRefused(() -> read(greet), Packs.LOCK_MISMATCH, "for the same pinned source");
  }

  @Test
  void locked_fetches_nothing_that_is_not_in_the_lock_file() {
    assertRefused(
        () -> packs().locked().build().read(manifest(greet)), Packs.LOCK_MISMATCH, "no lock file");
    assertThat(server.requests).isEmpty();
  }

  @Test
  void a_pack_cannot_reach_a_server_that_the_manifest_does_not_name() throws IOException {
    try (Server other = new Server()) {
      String needing =
          publish(
              server,
              "greet",
              greetNeeding(publish(other, "base", Map.of("pack.yaml", pack("base", "")))));

      assertRefused(
          () -> read(needing), ErrorCode.DENIED, "Pack 'base', which greet needs", "policy.hosts");
      assertThat(other.requests).isEmpty();
      assertThat(said(packs().build().read(manifest(needing, "policy: {hosts: [127.0.0.1]}"))))
          .isEqualTo("Hello");
    }
  }

  @Test
  void the_manifest_can_name_a_mirror_for_a_pack_that_another_needs() throws IOException {
    byte[] base = zip("", Map.of("pack.yaml", pack("base", "")));
    Files.write(folder.resolve("base.zip"), base);
    String needing =
        publish(server, "greet", greetNeeding(entry("base", server.url + "/gone", base)));

    assertRefused(() -> read(needing), Packs.UNAVAILABLE, "answered with 404");
    assertThat(said(read(needing + ", " + entry("base", "base.zip", base)))).isEqualTo("Hello");
  }

  @Test
  void the_ceiling_limits_the_manifests_own_urls() throws IOException {
    assertRefused(
        () -> packs().policy(Policy.parse("hosts: [127.0.0.1]")).build().read(manifest(greet)),
        ErrorCode.DENIED,
        "privateNetwork");
    assertRefused(
        () ->
            packs()
                .policy(Policy.parse("{hosts: [127.0.0.1], privateNetwork: false}"))
                .build()
                .read(manifest(greet)),
        ErrorCode.DENIED,
        "privateNetwork");
    assertRefused(
        () -> packs().policy(Policy.parse("privateNetwork: true")).build().read(manifest(greet)),
        ErrorCode.DENIED,
        "policy.hosts");
    assertThat(server.requests).isEmpty();

    assertThat(
            said(
                packs()
                    .policy(Policy.parse("{hosts: [127.0.0.1], privateNetwork: true}"))
                    .build()
                    .read(manifest(greet))))
        .isEqualTo("Hello");
  }

  @Test
  void a_redirect_needs_its_host_granted_and_drops_the_credential() throws IOException {
    byte[] archive = zip("", GREET);
    try (Server storage = new Server()) {
      String target = storage.serve("/blob", archive);
      String moved =
          entry(
              "greet",
              server.serve(
                  "/release",
                  exchange -> {
                    exchange.getResponseHeaders().add("Location", target);
                    exchange.sendResponseHeaders(302, -1);
                  }),
              archive);
      Packs packs = packs().authorization(url -> Optional.of("Bearer key")).build();

      assertRefused(() -> packs.read(manifest(moved)), Packs.UNAVAILABLE, "policy.hosts");
      assertThat(said(packs.read(manifest(moved, "policy: {hosts: [127.0.0.1]}"))))
          .isEqualTo("Hello");
      assertThat(server.requests).containsOnly("Bearer key");
      assertThat(storage.requests).containsExactly("");
    }
  }

  @Test
  void an_endless_download_is_cut_off() {
    String endless =
        server.serve(
            "/endless",
            exchange -> {
              exchange.sendResponseHeaders(200, 0);
              while (true) {
                exchange.getResponseBody().write(new byte[1 << 16]);
              }
            });

    assertRefused(
        () -> read(entry("greet", endless, new byte[0])), ErrorCode.LIMIT_EXCEEDED, "64 MiB");
  }

  @Test
  void there_is_no_default_cache() {
    assertRefused(
        () -> Packs.builder().build().read(manifest(greet)),
        ErrorCode.INVALID_USE,
        "Packs.Builder.cache");
  }

  @Test
  void a_read_only_reading_fetches_what_it_needs_and_leaves_no_lock_file_or_cache()
      throws IOException {
    assertThat(said(packs().readOnly().build().read(manifest(greet)))).isEqualTo("Hello");
    assertThat(folder.toFile().list()).containsExactly("flow.yaml");

    read(greet);
    assertThat(said(packs().readOnly().offline().build().read(manifest(greet)))).isEqualTo("Hello");
  }
}
