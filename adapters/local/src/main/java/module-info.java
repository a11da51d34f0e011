/** Tools for files and processes on the host. See {@link dev.writ.local.LocalTools}. */
module dev.writ.local {
  requires transitive dev.writ;

  exports dev.writ.local;
}
