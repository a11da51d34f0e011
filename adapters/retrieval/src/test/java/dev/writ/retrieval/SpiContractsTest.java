package dev.writ.retrieval;

import dev.writ.flow.Flow;
import dev.writ.knowledge.MemoryStore;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.testkit.contract.MemoryStoreContract;
import dev.writ.testkit.contract.ReasonerContract;
import dev.writ.testkit.contract.RetrieverContract;
import dev.writ.testkit.contract.ToolProviderContract;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** Holds this module's implementations to the testkit's contracts. */
class SpiContractsTest {
  @TempDir Path folder;

  @Nested
  class Lucene extends RetrieverContract {
    @Override
    protected Step<?> retrieval(String dataset, int topK) {
      return Retrieval.of("notes", dataset).language("en").topK(topK).build();
    }
  }

  @Nested
  class Extractive extends ReasonerContract {
    @Override
    protected Step<?> reasoning() {
      return Reasoning.extractive("answer", "en");
    }
  }

  @Nested
  class InFolder extends MemoryStoreContract {
    @Override
    protected MemoryStore open(Clock time) {
      return LuceneMemory.in(folder).withClock(time);
    }
  }

  @Nested
  class Section extends ToolProviderContract {
    @BeforeEach
    void write() throws IOException {
      Files.writeString(
          Files.createDirectory(folder.resolve("notes")).resolve("ice.txt"), "Ice floats.");
    }

    @Override
    protected Component component() {
      return Knowledge.sections().build();
    }

    @Override
    protected String section() {
      return "retrieval";
    }

    @Override
    protected Object settings() {
      return Map.of("dataset", "notes");
    }

    @Override
    protected String uses(String entry) {
      return "retrieval:" + entry;
    }

    @Override
    protected Object input() {
      return Map.of("query", "ice");
    }

    @Override
    protected void disconnect() throws IOException {
      Files.delete(folder.resolve("notes/ice.txt"));
      Files.delete(folder.resolve("notes"));
    }

    @Override
    protected Flow.Builder flow() {
      return super.flow()
          .policy(Policy.builder().grant(Grant.FILES_READ, "notes").build())
          .setting(
              "datasets",
              Map.of("notes", Map.of("path", "notes", "version", "1", "state", "experimental")));
    }

    @Override
    protected Path workspace() {
      return folder;
    }
  }
}
