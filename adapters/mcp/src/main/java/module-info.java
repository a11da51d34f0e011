/** Tools of Model Context Protocol servers. See {@link dev.writ.mcp.Mcp}. */
module dev.writ.mcp {
  requires transitive dev.writ;
  requires transitive dev.writ.http;
  requires dev.writ.local;

  exports dev.writ.mcp;
}
