package dev.writ.samples.deployment;

import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import jakarta.validation.constraints.Pattern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * The application's tools. A region is a folder with a file for each installed release, the share
 * of its traffic that the new one gets, and a log. Nothing here protects itself from a repeat.
 */
final class Regions {
  static final List<String> NAMES = List.of("staging", "europe", "america", "asia");

  private final Path root;

  record Release(
      @Pattern(regexp = "^[a-z]+$") String region, @Pattern(regexp = "^[0-9.]+$") String release) {}

  record Shift(@Pattern(regexp = "^[a-z]+$") String region, int points) {}

  record Traffic(int percent) {}

  private Regions(Path root) {
    this.root = root;
  }

  static Regions create(Path root) throws IOException {
    for (String name : NAMES) {
      Path region = Files.createDirectories(root.resolve(name));
      Files.writeString(region.resolve("traffic"), "0");
      Files.createFile(region.resolve("log"));
    }
    return new Regions(root);
  }

  Component[] tools() {
    return new Component[] {
      Tool.once("region.install", Release.class, this::install),
      Tool.once("region.shift", Shift.class, this::shift).returns(Traffic.class),
      Tool.once("region.remove", Release.class, this::remove)
    };
  }

  private Release install(Release release) throws IOException {
    Files.writeString(file(release), "Release " + release.release() + "\n");
    log(release.region(), "install " + release.release());
    return release;
  }

  private Traffic shift(Shift shift) throws IOException {
    int percent = traffic(shift.region()) + shift.points();
    Files.writeString(folder(shift.region()).resolve("traffic"), Integer.toString(percent));
    log(shift.region(), percent + "%");
    return new Traffic(percent);
  }

  private Release remove(Release release) throws IOException {
    Files.delete(file(release));
    log(release.region(), "remove " + release.release());
    return release;
  }

  /** Whether the region has the release and sends it all of its traffic. */
  boolean serves(Release release) throws IOException {
    return Files.exists(file(release)) && traffic(release.region()) == 100;
  }

  List<String> history(String region) throws IOException {
    return Files.readAllLines(folder(region).resolve("log"));
  }

  private int traffic(String region) throws IOException {
    return Integer.parseInt(Files.readString(folder(region).resolve("traffic")));
  }

  private void log(String region, String line) throws IOException {
    Files.writeString(folder(region).resolve("log"), line + "\n", StandardOpenOption.APPEND);
  }

  private Path file(Release release) {
    return folder(release.region()).resolve(release.release() + ".app");
  }

  private Path folder(String region) {
    Path folder = root.resolve(region);
    if (!Files.isDirectory(folder)) {
      // Any other exception would leave the write in doubt.
      throw ToolException.notApplied("There is no region " + region + ".");
    }
    return folder;
  }
}
