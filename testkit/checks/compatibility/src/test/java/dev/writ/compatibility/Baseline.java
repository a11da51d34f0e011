package dev.writ.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What to do when a surface differs from the file that records it. */
enum Baseline {
  /** Fails on any difference, since an addition that is not recorded is not protected. */
  CHECK,
  /** Records additions, and fails on a break. */
  ADD,
  /** Records whatever there is, and so accepts every break. */
  REPLACE,
  /** Checks, and then makes today's signatures those of the last release. */
  RELEASE;

  /**
   * Compares signatures with the last release's.
   *
   * @param accepted the file of the breaks that were made on purpose since then
   */
  void apply(Path released, Path accepted, byte[] signatures) throws IOException {
    List<String> breaks = Japicmp.breaks(Files.readAllBytes(released), signatures);
    if (this == REPLACE) {
      Files.writeString(accepted, breaks.stream().map(line -> line + "\n").collect(joining()));
    }
    assertThat(breaks)
        .as(
            "The breaks since the last release must be those in %s. See docs/compatibility.md",
            accepted)
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(accepted));
    if (this == RELEASE) {
      Files.write(released, signatures);
      Files.writeString(accepted, "");
    }
  }

  void apply(Path file, Surface surface) throws IOException {
    String recorded = Files.exists(file) ? Files.readString(file) : "";
    if (this != REPLACE) {
      assertThat(surface.breaks(Surface.parse(recorded)))
          .as("Changes that break %s. See docs/compatibility.md", file)
          .isEmpty();
    }
    String text = surface.toString();
    if (this == CHECK || this == RELEASE) {
      assertThat(text.lines())
          .as("%s lacks additions. Record them as docs/compatibility.md says", file)
          .containsExactlyElementsOf(recorded.lines().toList());
    } else {
      Files.writeString(file, text);
    }
  }
}
