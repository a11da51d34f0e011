/** The HTTP API and the console. See {@link dev.writ.server.WritServer}. */
@SuppressWarnings("module") // The command line is built after this module.
module dev.writ.server {
  requires transitive dev.writ;
  requires com.github.benmanes.caffeine;
  requires org.eclipse.jetty.server;
  requires org.slf4j;

  exports dev.writ.server;
  exports dev.writ.server.internal to
      dev.writ.cli;
}
