/** Model providers, embeddings and the scripted model. See {@link dev.writ.models.Models}. */
module dev.writ.models {
  requires transitive dev.writ;
  requires transitive dev.writ.http;
  requires com.fasterxml.jackson.databind;

  exports dev.writ.models;
}
