/** Writ's engine. It exports nothing: hosts reach it through the factories of {@code dev.writ}. */
@SuppressWarnings("requires-automatic") // Some of the libraries declare no module.
module dev.writ.core {
  requires com.cronutils;
  requires com.fasterxml.classmate;
  requires com.fasterxml.jackson.databind;
  requires com.fasterxml.jackson.datatype.jdk8;
  requires com.fasterxml.jackson.datatype.jsr310;
  requires com.github.benmanes.caffeine;
  requires dev.writ;
  requires dev.writ.shaded;
  requires jakarta.validation;
  requires org.bouncycastle.provider;
  requires org.hibernate.validator;
  requires org.slf4j;
  requires org.snakeyaml.engine;
  requires re2j;

  provides dev.writ.internal.AdminProvider with
      dev.writ.core.admin.Admins;
  provides dev.writ.internal.Core.Values with
      dev.writ.core.json.JsonProvider;
  provides dev.writ.internal.Core.Manifests with
      dev.writ.core.plan.ManifestProvider;
  provides dev.writ.internal.Core.Keys with
      dev.writ.core.envelope.KeyProvider;
  provides dev.writ.internal.Core.Agents with
      dev.writ.core.agent.AgentProvider;
  provides dev.writ.internal.Core.Stores with
      dev.writ.core.store.StoreProvider;
  provides dev.writ.internal.Core.Runtimes with
      dev.writ.core.RuntimeProvider;
}
