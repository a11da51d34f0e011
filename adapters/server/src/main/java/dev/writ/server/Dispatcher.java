package dev.writ.server;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.IOException;
import java.util.List;

/** Takes each request to the console's files or, through the door, to its route. */
final class Dispatcher {
  private static final String API = "/api/v1";

  private final Snapshots snapshots = new Snapshots();
  private final Writ writ;
  private final List<Route> routes;
  private final Door door;
  private final int maxBodyBytes;

  Dispatcher(Writ writ, List<Route> routes, Door door, int maxBodyBytes) {
    this.writ = writ;
    this.routes = routes;
    this.door = door;
    this.maxBodyBytes = maxBodyBytes;
  }

  /** Throws only if the reply cannot be whole. Any other failure is answered with a problem. */
  void serve(Transport request) throws IOException {
    Reply reply = new Reply(request);
    Exchange exchange = new Exchange(writ, snapshots, door, request, reply);
    try {
      String path = request.path();
      if (path.startsWith(API + "/")) {
        Door.checkOrigin(request);
        route(exchange, request, List.of(path.substring(API.length()).split("/", -1)));
      } else {
        Console.serve(exchange, request.method(), path);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("The request was interrupted.", e);
    } catch (IOException | RuntimeException e) {
      if (reply.hasBegun()) {
        throw e instanceof IOException broken ? broken : new IOException("The reply broke off.", e);
      }
      Problems.send(exchange, reply, e);
    }
    reply.end();
  }

  private void route(Exchange exchange, Transport request, List<String> segments)
      throws IOException, InterruptedException {
    List<Route> here = routes.stream().filter(route -> route.match(segments).isPresent()).toList();
    if (here.isEmpty()) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "There is no such route. " + API + "/openapi.json lists them.");
    }
    Route route =
        here.stream()
            .filter(each -> each.method().equals(request.method()))
            .findAny()
            .orElseThrow(() -> exchange.wrongMethod(here.stream().map(Route::method).toList()));
    exchange.locate(route.match(segments).orElseThrow());
    Role needed = route.role();
    if (needed != null) {
      Caller caller = door.admit(request);
      if (caller.role().compareTo(needed) < 0) {
        throw new WritException(
            Problems.FORBIDDEN,
            "This needs the role "
                + needed
                + ", and "
                + caller.name()
                + " has "
                + caller.role()
                + ".");
      }
      exchange.admit(caller, route, maxBodyBytes);
    }
    route.action().serve(exchange);
  }
}
