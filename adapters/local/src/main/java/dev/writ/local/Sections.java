package dev.writ.local;

import dev.writ.json.JsonObject;
import dev.writ.tool.Component;
import dev.writ.tool.ToolProvider;
import org.jspecify.annotations.Nullable;

/** The manifest's {@code containers} and {@code extensions}. */
final class Sections {
  static final ToolProvider CONTAINERS = new Containers();
  static final ToolProvider EXTENSIONS = new Extensions(null);

  private Sections() {}

  private record Containers() implements ToolProvider {
    @Override
    public String section() {
      return "containers";
    }

    @Override
    public JsonObject settingsSchema() {
      return Container.SCHEMA;
    }

    @Override
    public Component configure(Declaration declared) {
      return RunProcess.isolated(
          "containers:" + declared.name(),
          new Isolation(Container.fromJson(declared.settings()), false));
    }
  }

  /** With a container, the host has chosen where every extension runs. */
  record Extensions(@Nullable Container container) implements ToolProvider {
    @Override
    public String section() {
      return "extensions";
    }

    @Override
    public JsonObject settingsSchema() {
      return Extension.SCHEMA;
    }

    @Override
    public Component configure(Declaration declared) {
      Extension extension = Extension.declared(declared.name(), declared.settings());
      if (container != null && declared.settings().find("container").isPresent()) {
        throw Settings.invalid(
            "This host runs every extension in a container of its own choice. Remove `container`.");
      }
      return container == null ? extension : extension.container(container);
    }
  }
}
