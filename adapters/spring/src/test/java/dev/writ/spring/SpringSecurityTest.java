package dev.writ.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.server.Authenticator;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.tool.Tool;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** Whole applications on Tomcat, which are used over sockets as the console uses them. */
class SpringSecurityTest {
  private static final String ON = "writ.server.enabled=true";
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final Tenant ACME = Tenant.of("acme");
  private static final Flow PAYING =
      Flow.parse(
          """
          writ: 1
          name: paying
          policy: {ask: [{tool: pay, role: supervisor, notBy: starter}]}
          steps: [{id: a, uses: pay, with: {to: ada}}]
          """);

  private static ConfigurableApplicationContext shared;

  record Payment(String to) {}

  /** It has Boot's default security, which asks everybody to sign in. */
  @EnableAutoConfiguration
  static class Application {
    @Bean
    Tool<Payment> pay() {
      return Tool.once("pay", Payment.class, payment -> "paid");
    }

    @Bean
    Flow paying() {
      return PAYING;
    }

    @Bean
    Flow unlisted() {
      return Flow.builder("unlisted").step("a", "pay", step -> step.with(new Payment("x"))).build();
    }

    @Bean
    UserDetailsService users() {
      return new InMemoryUserDetailsManager(
          user("ana", "WRIT_VIEWER", "WRIT_OPERATOR", "WRIT_ROLE_supervisor", "WRIT_TENANT_acme"),
          user("bo", "ROLE_WRIT_APPROVER", "ROLE_WRIT_ROLE_supervisor", "ROLE_WRIT_TENANT_acme"),
          user("cy", "WRIT_APPROVER", "ROLE_supervisor", "WRIT_TENANT_acme"),
          user("dee", "WRIT_OPERATOR"),
          user("eve", "ROLE_ADMIN", "ROLE_OPERATOR"),
          user("fay", "WRIT_VIEWER", "WRIT_TENANT_acme", "WRIT_TENANT_rival"));
    }

    private static UserDetails user(String name, String... authorities) {
      return User.withUsername(name).password("{noop}secret").authorities(authorities).build();
    }
  }

  /** Its filters let everybody through to Writ, with no CSRF token, and it maps users itself. */
  static class Lenient {
    @Bean
    SecurityFilterChain filters(HttpSecurity http) throws Exception {
      return http.authorizeHttpRequests(
              requests ->
                  requests.requestMatchers("/ops/runs/**").permitAll().anyRequest().authenticated())
          .csrf(csrf -> csrf.ignoringRequestMatchers("/ops/runs/api/**"))
          .formLogin(Customizer.withDefaults())
          .build();
    }

    @Bean
    CallerMapper mapper() {
      return user -> Optional.of(Caller.of(user.getName() + "@acme", ACME, Role.OPERATOR));
    }

    @Bean
    Authenticator robots() {
      return request ->
          request.token().filter("beep"::equals).map(token -> Caller.of("robot", Role.VIEWER));
    }
  }

  /** Keeps cookies, and follows no redirect. */
  private static final class Browser {
    final HttpClient http = HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
    final Map<String, String> headers = new HashMap<>(Map.of("Accept", "text/html"));
    final String site;
    final String api;

    Browser(ConfigurableApplicationContext application) {
      var properties = application.getEnvironment();
      site =
          "http://127.0.0.1:"
              + properties.getProperty("local.server.port")
              + properties.getProperty("server.servlet.context-path", "");
      api = properties.getProperty("writ.server.path", "/writ") + "/api/v1";
    }

    Browser signIn(String name) {
      assertThat(submit("/login", "username=" + name + "&password=secret")).doesNotContain("error");
      return this;
    }

    /** Submits a page's form, and says where that leads. */
    String submit(String page, String fields) {
      String token =
          get(page).body().replaceFirst("(?s).*name=\"_csrf\"[^>]*value=\"([^\"]+)\".*", "$1");
      return post(page, FORM, fields + "&_csrf=" + token)
          .headers()
          .firstValue("Location")
          .orElseThrow();
    }

    Browser withPostHeaders() {
      me().get("headers")
          .asObject()
          .members()
          .forEach((name, value) -> headers.put(name, value.asText()));
      return this;
    }

    JsonObject me() {
      return json(get(api + "/me"), 200);
    }

    HttpResponse<String> get(String path) {
      return http.sendAsync(request(path).build(), HttpResponse.BodyHandlers.ofString()).join();
    }

    HttpResponse<String> act(String route, String json) {
      return post(api + route, "application/json", json.replace('\'', '"'));
    }

    HttpResponse<String> post(String path, String type, String body) {
      HttpRequest post =
          request(path)
              .header("Content-Type", type)
              .POST(HttpRequest.BodyPublishers.ofString(body))
              .build();
      return http.sendAsync(post, HttpResponse.BodyHandlers.ofString()).join();
    }

    HttpRequest.Builder request(String path) {
      HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(site + path));
      headers.forEach(request::header);
      return request;
    }
  }

  @BeforeAll
  static void open() {
    shared = application(ON, "writ.server.flows=paying", "writ.server.sign-out=/logout").run();
  }

  @AfterAll
  static void close() {
    shared.close();
  }

  private static SpringApplicationBuilder application(String... properties) {
    return new SpringApplicationBuilder(Application.class)
        .registerShutdownHook(false)
        .properties(
            "writ.store=memory",
            "server.address=127.0.0.1",
            "server.port=0",
            "spring.main.banner-mode=off")
        .properties(
            "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration")
        .properties(properties);
  }

  private static JsonObject json(HttpResponse<String> reply, int status) {
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(status);
    return Json.parse(reply.body()).asObject();
  }

  private static String code(HttpResponse<String> reply, int status) {
    return json(reply, status).get("code").asText();
  }

  private static Browser as(String name) {
    return new Browser(shared).signIn(name).withPostHeaders();
  }

  private static Run settled(ConfigurableApplicationContext application, String id) {
    return application.getBean(Writ.class).tenant(ACME).run(RunId.of(id)).await();
  }

  private static void start(String id) {
    json(as("ana").act("/runs", "{'flow': 'paying', 'id': '" + id + "'}"), 200);
    assertThat(settled(shared, id).status()).isEqualTo(RunStatus.WAITING);
  }

  @Test
  void an_approval_names_the_signed_in_user_and_needs_their_role_and_tenant() {
    start("r1");
    assertThat(code(as("ana").act("/runs/r1/approve", "{}"), 403)).isEqualTo("not_an_approver");
    assertThat(code(as("cy").act("/runs/r1/approve", "{}"), 403)).isEqualTo("not_an_approver");
    assertThat(code(as("dee").act("/runs/r1/approve", "{}"), 404)).isEqualTo("not_found");
    assertThat(code(as("bo").act("/runs/r1/cancel", "{}"), 403)).isEqualTo("forbidden");

    json(as("bo").act("/runs/r1/approve", "{'reason': 'Seen.'}"), 200);

    Run run = settled(shared, "r1");
    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(
            run.events().stream()
                .flatMap(event -> event.data().find("actor").stream())
                .map(actor -> actor.asText())
                .distinct())
        .containsExactly("ana", "bo");
  }

  @Test
  void a_post_without_the_csrf_token_changes_nothing() {
    start("r2");
    Browser bo = new Browser(shared).signIn("bo");
    assertThat(bo.act("/runs/r2/approve", "{}").statusCode()).isEqualTo(403);
    assertThat(settled(shared, "r2").status()).isEqualTo(RunStatus.WAITING);
  }

  @Test
  void a_form_that_a_filter_has_read_does_not_pass_for_an_empty_body() {
    start("r3");
    Browser bo = new Browser(shared).signIn("bo");
    String token = bo.me().get("headers").asObject().get("X-CSRF-TOKEN").asText();
    assertThat(code(bo.post(bo.api + "/runs/r3/approve", FORM, "wait=other&_csrf=" + token), 415))
        .isEqualTo("unsupported_media_type");
    assertThat(settled(shared, "r3").status()).isEqualTo(RunStatus.WAITING);
  }

  @Test
  void signing_in_is_not_enough_without_a_role_or_with_two_tenants() {
    for (String name : new String[] {"eve", "fay"}) {
      Browser browser = new Browser(shared).signIn(name);
      assertThat(code(browser.get(browser.api + "/runs"), 403)).isEqualTo("forbidden");
    }
  }

  @Test
  void only_the_listed_flows_can_be_started() {
    assertThat(code(as("ana").act("/runs", "{'flow': 'unlisted'}"), 404)).isEqualTo("not_found");
  }

  @Test
  void the_console_is_reached_through_the_sign_in_and_left_by_the_page_that_me_names() {
    Browser browser = new Browser(shared);
    assertThat(browser.get("/writ/").headers().firstValue("Location").orElseThrow())
        .contains("/login");
    assertThat(browser.submit("/login", "username=bo&password=secret")).contains("/writ/");
    HttpResponse<String> page = browser.get("/writ/?continue");
    assertThat(page.body()).contains("main.js");
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("script-src 'self'");
    assertThat(browser.get("/writ").headers().firstValue("Location")).contains("writ/");
    assertThat(browser.get("/writ?page=/runs/a%2Bb").headers().firstValue("Location"))
        .contains("writ/?page=/runs/a%2Bb");

    browser.submit(browser.me().get("signOut").asText(), "");
    assertThat(browser.get(browser.api + "/me").statusCode()).isEqualTo(302);
    // With this header Boot's default sends no challenge, on which a browser would open a dialog.
    browser.headers.putAll(Map.of("Accept", "*/*", "X-Requested-With", "XMLHttpRequest"));
    HttpResponse<String> signedOut = browser.get(browser.api + "/me");
    assertThat(signedOut.statusCode()).isEqualTo(401);
    assertThat(signedOut.headers().firstValue("WWW-Authenticate")).isEmpty();
  }

  @Test
  void a_stream_delivers_events_while_the_run_goes_on() throws Exception {
    start("r4");
    Browser bo = as("bo");
    try (Stream<String> lines =
        bo.http
            .send(
                bo.request(bo.api + "/runs/r4/stream").build(), HttpResponse.BodyHandlers.ofLines())
            .body()) {
      Iterator<String> events = lines.filter(line -> line.startsWith("data:")).iterator();
      assertThat(events.next()).contains("run.started");
      json(bo.act("/runs/r4/approve", "{'reason': 'While watching.'}"), 200);
      assertThat(events).toIterable().anyMatch(event -> event.contains("While watching."));
    }
  }

  @Test
  void behind_lenient_filters_strangers_and_other_sites_are_still_refused() {
    try (var application =
        application(
                ON,
                "server.servlet.context-path=/shop",
                "writ.server.path=/ops/runs",
                "writ.server.flows=paying",
                "writ.server.sign-in=/shop/login")
            .sources(Lenient.class)
            .run()) {
      Browser stranger = new Browser(application);
      assertThat(json(stranger.get(stranger.api + "/me"), 401).get("signIn").asText())
          .isEqualTo("/shop/login");
      stranger.headers.put("Authorization", "Bearer beep");
      assertThat(stranger.me().get("name").asText()).isEqualTo("robot");

      Browser eve = new Browser(application).signIn("eve");
      assertThat(eve.me().get("name").asText()).isEqualTo("eve@acme");
      json(eve.act("/runs", "{'flow': 'paying', 'id': 'r1'}"), 200);
      eve.headers.put("Origin", "https://elsewhere.example");
      assertThat(code(eve.act("/runs/r1/cancel", ""), 403)).isEqualTo("forbidden");
      assertThat(settled(application, "r1").status()).isEqualTo(RunStatus.WAITING);
    }
  }

  @Test
  void shutting_down_ends_a_stream_and_does_not_cut_it() throws Exception {
    Stream<String> lines;
    try (var application = application(ON, "writ.server.flows=paying").run()) {
      Browser ana = new Browser(application).signIn("ana").withPostHeaders();
      json(ana.act("/runs", "{'flow': 'paying', 'id': 'r1'}"), 200);
      lines =
          ana.http
              .send(
                  ana.request(ana.api + "/runs/r1/stream").build(),
                  HttpResponse.BodyHandlers.ofLines())
              .body();
    }
    assertThat(lines.toList()).contains("retry: 1000");
  }

  @Test
  void nothing_is_served_by_default() {
    try (var application = application().run()) {
      Browser ana = new Browser(application).signIn("ana");
      assertThat(ana.get(ana.api + "/me").statusCode()).isEqualTo(404);
    }
  }

  @Test
  void a_mount_that_could_not_work_stops_the_start() {
    Map.of(
            "writ.server.flows=payng", "[paying, unlisted]",
            "writ.server.path=/", "a path such as /writ",
            "spring.main.web-application-type=none", "needs a servlet web application")
        .forEach(
            (property, advice) ->
                assertThatThrownBy(() -> application(ON, property).run())
                    .hasStackTraceContaining(advice));
  }
}
