package dev.writ.server;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.URIUtil;

/** Takes each request to the console's files or, through the door, to its route. */
final class Dispatcher extends Handler.Abstract {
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

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    // A long poll is silent on purpose. A read or a write that stalls still times out.
    request.addIdleTimeoutListener(timeout -> false);
    Exchange exchange = new Exchange(writ, snapshots, request, response);
    try {
      String path = Request.getPathInContext(request);
      if (path.startsWith(API + "/")) {
        Door.checkOrigin(request);
        serve(
            exchange,
            request,
            Stream.of(path.substring(API.length()).split("/", -1))
                .map(URIUtil::decodePath)
                .toList());
      } else {
        Console.serve(exchange, request.getMethod(), path);
      }
      callback.succeeded();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      callback.failed(e);
    } catch (IOException | RuntimeException e) {
      if (response.isCommitted()) {
        // The connection is cut, so that half a download cannot pass for a whole one.
        callback.failed(e);
      } else {
        Problems.send(exchange, response, e, callback);
      }
    }
    return true;
  }

  private void serve(Exchange exchange, Request request, List<String> segments)
      throws IOException, InterruptedException {
    List<Route> here = routes.stream().filter(route -> route.match(segments).isPresent()).toList();
    if (here.isEmpty()) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "There is no such route. " + API + "/openapi.json lists them.");
    }
    Route route =
        here.stream()
            .filter(each -> each.method().equals(request.getMethod()))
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
