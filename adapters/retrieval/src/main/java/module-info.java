/**
 * Retrieval, reasoning and long-term memory on Lucene. See {@link dev.writ.retrieval.Knowledge}.
 */
module dev.writ.retrieval {
  requires transitive dev.writ;
  requires org.apache.lucene.analysis.common;
  requires org.apache.lucene.analysis.icu;
  requires org.apache.lucene.core;
  requires org.slf4j;

  exports dev.writ.retrieval;
}
