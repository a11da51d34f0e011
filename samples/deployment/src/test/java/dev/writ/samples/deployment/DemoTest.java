package dev.writ.samples.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.replay.Envelope;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @TempDir Path folder;

  @Test
  void a_repair_repeats_no_write_and_a_compensation_undoes_each_in_reverse() throws IOException {
    List<String> story = new ArrayList<>();

    Demo.tell(folder, story::add);

    assertThat(story).as("one screen").hasSizeBetween(6, 24);
    assertThat(folder.resolve("regions/staging/1.1.app")).exists();
    assertThat(folder.resolve("regions/staging/traffic")).hasContent("100");
    for (String name : List.of("europe", "america", "asia")) {
      Path region = folder.resolve("regions").resolve(name);
      assertThat(Files.readAllLines(region.resolve("log")))
          .containsExactly("install 1.1", "50%", "100%", "50%", "0%", "remove 1.1");
      assertThat(region.resolve("1.1.app")).doesNotExist();
    }
    Run repair = Envelope.read(folder.resolve("repair.writ")).run();
    assertThat(repair.events()).extracting(Event::type).doesNotContain("approval.requested");
    assertThat(repair.effects())
        .extracting(Effect::step)
        .containsExactly("rest[1]/install", "rest[1]/shift[0]", "rest[1]/shift[1]");
  }
}
