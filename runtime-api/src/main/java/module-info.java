/** Writ's public interfaces and SPIs. {@link dev.writ.Writ} is the place to start. */
@SuppressWarnings("module") // The core is built after this module.
module dev.writ {
  requires transitive java.sql;
  requires transitive org.jspecify;

  exports dev.writ;
  exports dev.writ.admin;
  exports dev.writ.annotation;
  exports dev.writ.error;
  exports dev.writ.eval;
  exports dev.writ.flow;
  exports dev.writ.json;
  exports dev.writ.knowledge;
  exports dev.writ.model;
  exports dev.writ.policy;
  exports dev.writ.replay;
  exports dev.writ.run;
  exports dev.writ.spi;
  exports dev.writ.tool;
  exports dev.writ.verify;
  exports dev.writ.internal to
      dev.writ.core;

  uses dev.writ.internal.AdminProvider;
  uses dev.writ.internal.Core.Values;
  uses dev.writ.internal.Core.Manifests;
  uses dev.writ.internal.Core.Stores;
  uses dev.writ.internal.Core.Keys;
  uses dev.writ.internal.Core.Agents;
  uses dev.writ.internal.Core.Runtimes;
}
