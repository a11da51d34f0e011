/** A client of the Agent2Agent protocol. See {@link dev.writ.a2a.A2a}. */
module dev.writ.a2a {
  requires transitive dev.writ;
  requires transitive dev.writ.http;

  exports dev.writ.a2a;
}
