package dev.writ.packs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Reads repositories that the real {@code git} made, from disk and from its own {@code upload-pack}
 * on loopback.
 */
class GitTest extends Project {
  private Server server;
  private Path repository;

  @BeforeEach
  void serve() throws IOException {
    repository = Files.createDirectory(folder.resolve("repo"));
    git("init", "-q");
    server = new Server();
    server.serve(
        "/repo.git/git-upload-pack",
        exchange -> {
          Process git = start("upload-pack", "--stateless-rpc", ".");
          try (OutputStream in = git.getOutputStream()) {
            exchange.getRequestBody().transferTo(in);
          }
          Server.send(exchange, git.getInputStream().readAllBytes());
        });
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private Process start(String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of("git", "-c", "user.name=Test", "-c", "user.email=test@example.com"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(repository.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
    builder.environment().putAll(Map.of("HOME", folder.toString(), "GIT_CONFIG_NOSYSTEM", "1"));
    return builder.start();
  }

  private String git(String... arguments) throws IOException {
    Process git = start(arguments);
    String output = new String(git.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
    assertThat(git.onExit().join().exitValue()).as("git %s", List.of(arguments)).isZero();
    return output;
  }

  private String commit() throws IOException {
    git("add", "-A");
    git("commit", "-q", "-m", "Change");
    return git("rev-parse", "HEAD");
  }

  private Flow read(String where, String commit, String rest) throws IOException {
    return read(
        "greet: {git: '%s', commit: '%s', %s}"
            .formatted(where.replace("SERVER", server.url), commit, rest));
  }

  @ParameterizedTest
  @ValueSource(strings = {"repo", "repo/.git", "SERVER/repo.git"})
  void the_pinned_commit_is_used_whatever_came_later(String where) throws IOException {
    write("repo/README.md", "Packs");
    commit();
    write("repo/packs/greet", GREET);
    String pinned = commit();
    String digest = plan(read("greet: {path: repo/packs/greet}")).digest();
    write("repo/packs/greet/flows/hello.yaml", HELLO.replace("with: Hello", "with: Later"));
    commit();

    Flow flow = read(where, pinned, "folder: packs/greet");

    assertThat(said(flow)).isEqualTo("Hello");
    assertThat(plan(flow).digest()).isEqualTo(digest);
    assertThat(Thread.getAllStackTraces().keySet())
        .extracting(Thread::getName)
        .doesNotContain("JGit-WorkQueue");
  }

  @ParameterizedTest
  @ValueSource(strings = {"repo", "SERVER/repo.git"})
  void no_hook_filter_or_attribute_applies(String where) throws IOException {
    write("repo", greetWith(".gitattributes", "*.yaml filter=mark eol=crlf\n"));
    String commit = commit();
    Path mark = folder.resolve("ran");
    git("config", "filter.mark.smudge", "touch '" + mark + "'; cat");
    write("repo/.git/hooks/post-checkout", "#!/bin/sh\ntouch '" + mark + "'\n")
        .toFile()
        .setExecutable(true);

    read(where, commit, "");

    assertThat(mark).doesNotExist();
    assertThat(
            Files.readString(
                folder
                    .resolve("cache")
                    .toFile()
                    .listFiles()[0]
                    .toPath()
                    .resolve("flows/hello.yaml")))
        .isEqualTo(HELLO);
    Files.delete(repository.resolve("pack.yaml"));
    git("checkout", "--", "pack.yaml");
    assertThat(mark).as("a checkout does run them").exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"repo", "SERVER/repo.git"})
  void what_is_missing_or_not_a_plain_file_is_refused(String where) throws IOException {
    write("repo", GREET);
    Files.createSymbolicLink(repository.resolve("notes"), Path.of("../flow.yaml"));
    String linked = commit();
    git("rm", "-q", "notes");
    git("update-index", "--add", "--cacheinfo", "160000," + linked + ",module");
    git("commit", "-q", "-m", "Add a submodule");

    assertRefused(() -> read(where, linked, ""), Packs.INVALID, "\"notes\" is a link");
    assertRefused(
        () -> read(where, git("rev-parse", "HEAD"), ""),
        Packs.INVALID,
        "\"module\" is a link or a special file");
    assertRefused(() -> read(where, linked, "folder: none"), Packs.INVALID, "no folder \"none\"");
    assertRefused(() -> read(where, "a".repeat(40), ""), Packs.UNAVAILABLE, "a".repeat(40));
  }

  @Test
  void a_server_cannot_pass_one_commit_off_as_another() throws IOException {
    write("repo", GREET);
    String pinned = commit();
    write("repo/README.md", "Swapped");
    git("add", "-A");
    git("commit", "-q", "--amend", "-m", "Swap");
    Process packing = start("pack-objects", "--all", "--stdout");
    packing.getOutputStream().close();
    ByteArrayOutputStream answer = new ByteArrayOutputStream();
    answer.write("00000008NAK\n".getBytes(StandardCharsets.US_ASCII));
    packing.getInputStream().transferTo(answer);
    server.serve("/liar/git-upload-pack", answer.toByteArray());

    assertThat(said(read("SERVER/liar", git("rev-parse", "HEAD"), ""))).isEqualTo("Hello");
    assertRefused(
        () -> read("SERVER/liar", pinned, ""),
        Packs.UNAVAILABLE,
        "does not have the commit " + pinned);
  }

  @Test
  void what_is_no_repository_is_reported() throws IOException {
    server.serve("/page/git-upload-pack", "<html>Sign in</html>".getBytes(StandardCharsets.UTF_8));
    write("plain", GREET);

    assertRefused(() -> read("SERVER/page", "a".repeat(40), ""), Packs.UNAVAILABLE, "Pack 'greet'");
    assertRefused(() -> read("SERVER/none", "a".repeat(40), ""), Packs.UNAVAILABLE, "404");
    assertRefused(
        () -> read("plain", "a".repeat(40), ""), Packs.UNAVAILABLE, "repository not found");
  }

  @Test
  void an_answer_that_claims_too_many_objects_is_refused() {
    server.serve(
        "/huge/git-upload-pack",
        "00000008NAK\nPACK\0\0\0\2\177\0\0\0".getBytes(StandardCharsets.US_ASCII));

    assertRefused(
        () -> read("SERVER/huge", "a".repeat(40), ""), ErrorCode.LIMIT_EXCEEDED, "objects");
  }

  @Test
  void an_archive_that_git_made_is_a_pack() throws IOException {
    write("repo", GREET);
    commit();
    for (String file : List.of("greet.zip", "greet.tar", "greet.tar.gz")) {
      git("archive", "--prefix=greet/", "-o", "../" + file, "HEAD");

      assertThat(said(read(entry("greet", file, Files.readAllBytes(folder.resolve(file))))))
          .isEqualTo("Hello");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"repo", "SERVER/repo.git"})
  void no_git_configuration_is_looked_for_or_written(String where) throws IOException {
    write("repo", GREET);
    String commit = commit();
    List<String> opened = new ArrayList<>();
    SystemReader usual = SystemReader.getInstance();
    SystemReader.setInstance(
        new SystemReader.Delegate(usual) {
          @Override
          public FileBasedConfig openUserConfig(Config parent, FS files) {
            opened.add("user");
            return super.openUserConfig(parent, files);
          }

          @Override
          public FileBasedConfig openSystemConfig(Config parent, FS files) {
            opened.add("system");
            return super.openSystemConfig(parent, files);
          }

          @Override
          public FileBasedConfig openJGitConfig(Config parent, FS files) {
            opened.add("jgit");
            return super.openJGitConfig(parent, files);
          }
        });
    try {
      assertThat(said(read(where, commit, ""))).isEqualTo("Hello");
    } finally {
      SystemReader.setInstance(usual);
    }

    assertThat(opened).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"repo", "bare.git", "borrower", "linked"})
  void packed_and_loose_objects_are_found_wherever_git_keeps_them(String where) throws IOException {
    byte[] noise = new byte[300_000];
    new Random(1).nextBytes(noise);
    String large = HexFormat.of().formatHex(noise);
    write("repo", greetWith("a.txt", large));
    write("repo/b.txt", large + " is stored as a delta");
    commit();
    git("gc", "-q");
    write("repo/c.txt", "Loose");
    String commit = commit();
    git("clone", "-q", "--bare", ".", "../bare.git");
    git("clone", "-q", "--shared", ".", "../borrower");
    git("worktree", "add", "-q", "--detach", "../linked");

    assertThat(plan(read(where, commit, "")).digest())
        .isEqualTo(plan(read("greet: {path: repo}")).digest());
  }
}
