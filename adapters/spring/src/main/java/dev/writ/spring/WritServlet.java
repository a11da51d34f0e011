package dev.writ.spring;

import dev.writ.server.Mount;
import dev.writ.server.Transport;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.web.filter.RequestContextFilter;

/** Hands the requests under one path of the host's web server to the API and the console. */
@SuppressWarnings("serial") // A servlet that is registered as an object is never serialized.
final class WritServlet extends HttpServlet {
  /** It lets the authenticator and the host's beans find the request, as under Spring MVC. */
  private final RequestContextFilter requestScope = new RequestContextFilter();

  private final Mount mount;

  WritServlet(Mount mount) {
    this.mount = mount;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    if (request.getPathInfo() == null) {
      // The console's links are relative, so its address must end in a slash.
      String folder = request.getServletPath();
      String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
      response.setStatus(HttpServletResponse.SC_FOUND);
      response.setHeader("Location", folder.substring(folder.lastIndexOf('/') + 1) + "/" + query);
    } else {
      requestScope.doFilter(
          request, response, (in, out) -> mount.serve(new ServletTransport(request, response)));
    }
  }

  private record ServletTransport(HttpServletRequest request, HttpServletResponse response)
      implements Transport {
    @Override
    public String method() {
      return request.getMethod();
    }

    @Override
    public String path() {
      return request.getPathInfo();
    }

    @Override
    public String query() {
      return Objects.requireNonNullElse(request.getQueryString(), "");
    }

    @Override
    public Optional<String> header(String name) {
      return Optional.ofNullable(request.getHeader(name));
    }

    @Override
    public String address() {
      return request.getRemoteAddr();
    }

    @Override
    public InputStream body() throws IOException {
      return request.getInputStream();
    }

    @Override
    public OutputStream reply(int status, Map<String, String> headers) throws IOException {
      response.setStatus(status);
      headers.forEach(response::setHeader);
      return response.getOutputStream();
    }
  }
}
