package dev.writ.testkit.contract;

import dev.writ.policy.Secret;
import dev.writ.tool.Component;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class FileSecretsTest extends SecretSourceContract {
  @TempDir Path folder;

  /** The source is built in. */
  @Override
  protected Component source() {
    return registry -> {};
  }

  @Override
  protected Secret put(String name, String value) throws IOException {
    return Secret.file(Files.writeString(folder.resolve(name), value + "\n").toString());
  }

  @Override
  protected Secret absent() {
    return Secret.file(folder.resolve("absent").toString());
  }
}
