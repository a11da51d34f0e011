package dev.writ.core.store;

import static java.util.stream.Collectors.joining;

import dev.writ.admin.Damage;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Tells damage to one run or artifact, which the work goes on after, from a store that fails. */
public final class DamageCatcher {
  private static final Set<ErrorCode> DAMAGE =
      Set.of(ErrorCode.STORE_CORRUPT, ErrorCode.STORE_TOO_NEW, ErrorCode.NOT_FOUND);

  private static final int MAX_LISTED = 10;

  private DamageCatcher() {}

  /** Reads something. */
  public interface Work {
    void run() throws IOException;
  }

  public static void attempt(Consumer<Damage> found, RunSummary run, Work work) {
    attempt(found, run.tenant(), "run " + run.id(), work);
  }

  public static void attempt(Consumer<Damage> found, StoredArtifact artifact, Work work) {
    attempt(found, artifact.tenant(), "artifact " + artifact.address(), work);
  }

  private static void attempt(Consumer<Damage> found, Tenant tenant, String subject, Work work) {
    try {
      work.run();
    } catch (IOException e) {
      found.accept(
          Damage.of(
              tenant, subject, new Failure(ErrorCode.STORE_FAILED, "It cannot be read: " + e)));
    } catch (WritException e) {
      if (!DAMAGE.contains(e.code())) {
        throw e;
      }
      found.accept(Damage.of(tenant, subject, e.failure()));
    }
  }

  /** Fails work that had to be whole. The format takes the count, and the first findings follow. */
  public static void refuseIfAny(List<Damage> damage, String format) {
    if (!damage.isEmpty()) {
      String first = damage.stream().limit(MAX_LISTED).map(Damage::toString).collect(joining("\n"));
      throw new WritException(
          ErrorCode.STORE_CORRUPT, format.formatted(damage.size()) + "\n" + first);
    }
  }
}
