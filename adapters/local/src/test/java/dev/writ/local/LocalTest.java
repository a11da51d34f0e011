package dev.writ.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A workspace, and beside it a folder that no test grants unless it says so. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Needs symbolic links, named pipes and sh.")
// Opening a named pipe ignores interrupts, so only another thread can end a test that hangs.
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class LocalTest {
  Path workspace;
  Path outside;
  Bench bench;

  @BeforeEach
  void createFolders(@TempDir Path folder) throws IOException {
    workspace = Files.createDirectory(folder.toRealPath().resolve("workspace"));
    outside = Files.createDirectory(folder.toRealPath().resolve("outside"));
    Files.writeString(outside.resolve("secret.txt"), "secret");
    bench = new Bench(workspace);
  }

  @AfterEach
  void closeRuntime() {
    bench.close();
  }
}
