/** Versioned bundles of flows, agents and tool declarations. See {@link dev.writ.packs.Packs}. */
@SuppressWarnings("requires-automatic") // JGit names its module, but has no descriptor.
module dev.writ.packs {
  requires transitive dev.writ;
  requires transitive dev.writ.http;
  requires org.apache.commons.compress;
  requires org.eclipse.jgit;

  exports dev.writ.packs;
}
