package dev.writ.server;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One operation of the API.
 *
 * @param path below {@code /api/v1}, with each variable segment in braces
 * @param role the least that may use it, or null if it needs no token
 * @param query the parameters that it takes. Any other is refused.
 * @param body the members that its body takes, or null for any
 */
record Route(
    String method,
    String path,
    @Nullable Role role,
    Set<String> query,
    @Nullable Set<String> body,
    Action action) {

  /** Answers a request that has been let in. */
  @FunctionalInterface
  interface Action {
    void serve(Exchange exchange) throws IOException, InterruptedException;
  }

  static Route open(String path, Action action) {
    return new Route("GET", path, null, Set.of(), Set.of(), action);
  }

  static Route get(String path, Action action, String... query) {
    return new Route("GET", path, Role.VIEWER, Set.of(query), Set.of(), action);
  }

  static Route post(String path, Role role, Action action, String... body) {
    return new Route("POST", path, role, Set.of(), Set.of(body), action);
  }

  Route withQuery(String... parameters) {
    return new Route(method, path, role, Set.of(parameters), body, action);
  }

  Route withAnyBody() {
    return new Route(method, path, role, query, null, action);
  }

  /** The values of its variables, if these are the segments of its path. */
  Optional<Map<String, String>> match(List<String> segments) {
    List<String> own = List.of(path.split("/", -1));
    if (own.size() != segments.size()) {
      return Optional.empty();
    }
    Map<String, String> variables = new HashMap<>();
    for (int i = 0; i < own.size(); i++) {
      if (own.get(i).startsWith("{")) {
        variables.put(own.get(i).substring(1, own.get(i).length() - 1), segments.get(i));
      } else if (!own.get(i).equals(segments.get(i))) {
        return Optional.empty();
      }
    }
    return Optional.of(variables);
  }
}
