/** Outgoing HTTP under network policy. See {@link dev.writ.http.Http}. */
module dev.writ.http {
  requires transitive dev.writ;
  requires inet.ipaddr;
  requires org.eclipse.jetty.client;
  requires org.jsoup;
  requires org.slf4j;

  exports dev.writ.http;
}
