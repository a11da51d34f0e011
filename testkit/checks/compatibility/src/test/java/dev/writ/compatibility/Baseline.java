package dev.writ.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What to do when a surface differs from the file that records it. */
enum Baseline {
  /** Fails on any difference, since an addition that is not recorded is not protected. */
  CHECK,
  /** Records additions, and fails on a break. */
  ADD,
  /** Records whatever there is. */
  REPLACE;

  void apply(Path file, Surface surface) throws IOException {
    String recorded = Files.exists(file) ? Files.readString(file) : "";
    if (this != REPLACE) {
      assertThat(surface.breaks(Surface.parse(recorded)))
          .as("Changes that break %s. See docs/compatibility.md", file)
          .isEmpty();
    }
    String text = surface.toString();
    if (this == CHECK) {
      assertThat(text.lines())
          .as("%s lacks additions. Record them as docs/compatibility.md says", file)
          .containsExactlyElementsOf(recorded.lines().toList());
    } else if (text.isEmpty()) {
      Files.deleteIfExists(file);
    } else {
      Files.writeString(file, text);
    }
  }
}
