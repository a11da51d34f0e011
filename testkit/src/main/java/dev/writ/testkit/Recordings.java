package dev.writ.testkit;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * A JUnit extension that gives each test a {@link Recorder}. A run that has an envelope is
 * replayed. One that has none is <b>executed for real</b>, and recorded if its test passes; in
 * continuous integration it fails instead. Delete an envelope to record it again.
 *
 * <p>Each repetition of a test, and each further run in it, has a numbered file.
 *
 * <p>Use {@code @ExtendWith(Recordings.class)}, or {@link #in} with {@code @RegisterExtension}.
 *
 * <p>Continuous integration means that one of {@code CI}, {@code JENKINS_URL}, {@code
 * TEAMCITY_VERSION}, {@code TF_BUILD}, {@code CODEBUILD_BUILD_ID} and {@code bamboo_buildKey} is
 * set, and is not empty, {@code 0} or {@code false}.
 */
public final class Recordings implements ParameterResolver, AfterEachCallback {
  /**
   * Most services set the first. The others are for Jenkins, TeamCity, Azure Pipelines, CodeBuild
   * and Bamboo.
   */
  private static final List<String> CI_VARIABLES =
      List.of(
          "CI",
          "JENKINS_URL",
          "TEAMCITY_VERSION",
          "TF_BUILD",
          "CODEBUILD_BUILD_ID",
          "bamboo_buildKey");

  private static final Pattern INVOCATION = Pattern.compile("-invocation:#(\\d+)]");
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(Recordings.class);

  private final Path folder;

  /** Keeps envelopes under {@code src/test/resources/recordings}. */
  public Recordings() {
    this(Path.of("src", "test", "resources", "recordings"));
  }

  private Recordings(Path folder) {
    this.folder = folder;
  }

  /** Keeps envelopes under this folder, as {@code CLASS/METHOD.writ}. */
  public static Recordings in(Path folder) {
    return new Recordings(requireNonNull(folder, "folder"));
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
    return parameter.getParameter().getType() == Recorder.class && test.getTestMethod().isPresent();
  }

  @Override
  public Recorder resolveParameter(ParameterContext parameter, ExtensionContext test) {
    String name =
        test.getRequiredTestMethod().getName()
            + INVOCATION
                .matcher(test.getUniqueId())
                .results()
                .map(number -> "." + number.group(1))
                .collect(Collectors.joining());
    Path stem = folder.resolve(test.getRequiredTestClass().getName()).resolve(name);
    return test.getStore(NAMESPACE)
        .getOrComputeIfAbsent(
            Recorder.class, unused -> new Recorder(stem, ciVariable()), Recorder.class);
  }

  private static Optional<String> ciVariable() {
    return CI_VARIABLES.stream()
        .filter(
            name ->
                !Set.of("", "0", "false")
                    .contains(System.getenv().getOrDefault(name, "").toLowerCase(Locale.ROOT)))
        .findFirst();
  }

  /**
   * Keeps what a test that passed has recorded. A provider's outage must not be replayed for ever.
   */
  @Override
  public void afterEach(ExtensionContext test) {
    Recorder recorder = test.getStore(NAMESPACE).get(Recorder.class, Recorder.class);
    if (recorder != null && test.getExecutionException().isEmpty()) {
      recorder.keep(file -> test.publishReportEntry("recorded", file.toString()));
    }
  }
}
