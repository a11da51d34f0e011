package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.JsonValue;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.Namespace;
import dev.writ.model.Agent;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Tenant;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.IOUtils;
import org.junit.jupiter.api.Test;

/** What a model is told when its call fails. */
class ModelMessagesTest extends RunFixture {
  private String told(Component given, Object... calls) {
    List<Object> script = new ArrayList<>(List.of(calls));
    script.add("Done");
    Agent agent = Agent.named("clerk").model(ScriptedModel.of("main", script)).tools(given);
    List<JsonValue> messages =
        run(writ(agent), using("agent:clerk", "{prompt: Go}")).conversation().items();
    return messages.get(messages.size() - 2).toString();
  }

  @Test
  void a_model_is_told_the_mistakes_that_it_can_correct() {
    Component notes = Memory.of("notes", LuceneMemory.in(folder.resolve("memory"))).build();
    Map<String, ?> nested = Map.of("a", Map.of("b", 1));

    assertThat(
            told(
                Retrieval.of("docs", "docs").build(),
                calling("retrieval_docs", Map.of("query", "q", "scope", List.of("../up")))))
        .contains("plain paths");
    assertThat(
            told(
                notes,
                calling(
                    "memories_notes_put",
                    Map.of(
                        "entries", List.of(Map.of("key", "k", "text", "t", "metadata", nested))))))
        .contains("numbers");
    assertThat(told(notes, calling("memories_notes_search", Map.of("where", nested))))
        .contains("numbers");
  }

  @Test
  void a_model_is_not_told_where_a_locked_or_damaged_memory_lies() throws IOException {
    Path place = folder.resolve("private-place");
    Component notes = Memory.of("notes", LuceneMemory.in(place)).build();
    Object get = calling("memories_notes_get", Map.of("key", "k"));
    LuceneMemory other = LuceneMemory.in(place);
    other.put(new Namespace(Tenant.DEFAULT, "notes"), "w", List.of(MemoryEntry.of("k", "t")));

    assertThat(told(notes, get)).contains("cannot be used now").doesNotContain("private-place");

    other.release();
    Files.writeString(
        place
            .resolve(Disk.nameOf(Tenant.DEFAULT.name()))
            .resolve(Disk.nameOf("notes"))
            .resolve(Entries.FILE),
        "damage");
    assertThat(told(notes, get)).contains("cannot be used now").doesNotContain("private-place");
  }

  @Test
  void a_model_is_not_told_where_a_lost_dataset_lay() {
    Component docs = Retrieval.of("docs", "docs").build();
    Component remove =
        Tool.read(
            "remove",
            JsonValue.class,
            input -> {
              IOUtils.rm(folder.resolve("documents"));
              return true;
            });
    Component both = registry -> List.of(docs, remove).forEach(part -> part.addTo(registry));

    assertThat(
            told(
                both, calling("remove", Map.of()), calling("retrieval_docs", Map.of("query", "q"))))
        .contains("cannot be used now")
        .doesNotContain(folder.toString());
  }
}
