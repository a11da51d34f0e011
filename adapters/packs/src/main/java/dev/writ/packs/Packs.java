package dev.writ.packs;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.http.Http;
import dev.writ.policy.Policy;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a manifest together with the packs that its key {@code packs} names. Immutable and
 * thread-safe, and it holds no thread or connection between calls.
 *
 * <p>A pack declares flows, agents and tools, and runs under the manifest's policy and budget.
 * Reading one executes nothing in it.
 *
 * <p>A path in a pack has up to 200 characters of ASCII that Windows takes too, and two may not
 * differ by case alone. The digest is that of a canonical JSON object which maps each path but
 * {@code pack.sig} to {@code sha256:} and that file's hash. A download and an unpacked tar may each
 * have 64 MiB, and an archive's one enclosing folder is skipped. There can be 100 packs in all. The
 * manifest's own entry for a pack says where it comes from, so it can name a mirror. A path inside
 * a pack from Git or an archive must stay among that pack's files.
 *
 * <p>Git is read over the smart HTTP protocol, with no hook, filter, credential helper or
 * configuration. The server sends the commit's whole tree, whatever {@code folder} picks. A cached
 * pack is hashed on every read, and the flow is made from the very bytes that were verified.
 */
public final class Packs {
  /** A pack's files or its manifest break a rule, or are not what its digest says. */
  public static final ErrorCode INVALID = new ErrorCode("invalid_pack");

  /** A pack cannot be found or fetched. */
  public static final ErrorCode UNAVAILABLE = new ErrorCode("pack_unavailable");

  /** Two different packs have one name, or a pack is not of the version that was asked for. */
  public static final ErrorCode CONFLICT = new ErrorCode("pack_conflict");

  /** Packs need each other. */
  public static final ErrorCode CYCLE = new ErrorCode("pack_cycle");

  /** The lock file is missing, damaged or out of date. */
  public static final ErrorCode LOCK_MISMATCH = new ErrorCode("pack_lock_mismatch");

  /** A verifier refused a pack. */
  public static final ErrorCode UNTRUSTED = new ErrorCode("pack_untrusted");

  private final Options options;

  private Packs(Options options) {
    this.options = options;
  }

  /** A builder with no cache, verifier or ceiling. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * The manifest's flow, including its packs and theirs. Unless {@linkplain Builder#locked locked}
   * or {@linkplain Builder#readOnly read-only}, this <b>writes the lock file</b> when that has
   * changed: the manifest's path with {@code .lock} added. A manifest that has no packs is read as
   * {@link Flow#read} does.
   *
   * @throws WritException with a code of this class, one of {@link Flow#read}'s, or {@code denied}
   *     for a host that may not be reached. The lock file is then unchanged.
   */
  public Flow read(Path manifest) {
    return new Resolution(manifest, options).flow();
  }

  /**
   * Signs the pack in a folder as it is now, by adding a line to its file {@code pack.sig}. Lines
   * for earlier contents are dropped, and those of other signers stay.
   *
   * @param privateKey an Ed25519 key in PEM, as {@code openssl genpkey -algorithm ed25519} writes
   *     it
   * @throws WritException {@code invalid_input} for a bad key, or {@code invalid_pack}
   */
  public static Pack sign(Path folder, String privateKey) {
    return Signatures.sign(folder, privateKey);
  }

  /**
   * What a signature of the pack in a folder must sign, for a tool such as {@code cosign
   * sign-blob}. Write it to a file as UTF-8, with no line end.
   *
   * @throws WritException {@code invalid_pack}
   */
  public static String statement(Path folder) {
    return Signatures.statement(folder);
  }

  /**
   * Adds a Sigstore bundle for the pack's {@linkplain #statement statement} to its file {@code
   * pack.sig}, as {@link #sign} adds a signature. This does not verify the bundle.
   *
   * @throws WritException {@code invalid_input} if the bundle is not about that statement
   */
  public static Pack attach(Path folder, String bundle) {
    return Signatures.attach(folder, bundle);
  }

  /** Configures the reading of packs. Not thread-safe. */
  public static final class Builder {
    private final List<PackVerifier> verifiers = new ArrayList<>();
    private @Nullable Path cache;
    private @Nullable Policy ceiling;
    private boolean locked;
    private boolean offline;
    private boolean readOnly;
    private Limits limits = Limits.defaults();
    private Supplier<Http> http = Http::create;
    private Function<URI, Optional<String>> authorization = url -> Optional.empty();

    private Builder() {}

    /**
     * Sets where packs from Git and from archives are unpacked. Without it, only folders can be
     * used.
     *
     * <p>Processes may share it, and nothing prunes it.
     */
    public Builder cache(Path folder) {
      cache = folder.toAbsolutePath().normalize();
      return this;
    }

    /** Refuses anything that differs from the lock file, and never writes that. */
    public Builder locked() {
      locked = true;
      return this;
    }

    /**
     * Leaves the lock file and the cache as they are, as for a plan or a preview. Both are still
     * read. A pack that the cache lacks is unpacked in a temporary folder, which is gone after the
     * reading.
     */
    public Builder readOnly() {
      readOnly = true;
      return this;
    }

    /** Uses no network. A pack with a URL must be in the lock file and in the cache. */
    public Builder offline() {
      offline = true;
      return this;
    }

    /** Adds {@link PackVerifier#signedBy}: every pack must be signed by one of these keys. */
    public Builder trust(String publicKeys) {
      return verifier(PackVerifier.signedBy(publicKeys));
    }

    /** Adds a verifier. Every pack must pass all of them. */
    public Builder verifier(PackVerifier verifier) {
      verifiers.add(requireNonNull(verifier, "verifier"));
      return this;
    }

    /** Sets the host's ceiling, whose network grants then limit where packs are fetched from. */
    public Builder policy(Policy hostCeiling) {
      ceiling = requireNonNull(hostCeiling, "policy");
      return this;
    }

    /** Sets the limits under which each manifest is read. */
    public Builder limits(Limits manifestLimits) {
      limits = requireNonNull(manifestLimits, "limits");
      return this;
    }

    /** Sets what makes the HTTP client of each reading, which releases it afterwards. */
    public Builder http(Supplier<Http> client) {
      http = requireNonNull(client, "http");
      return this;
    }

    /**
     * Sets where the Authorization header for a private repository or archive comes from. <b>Check
     * the URL's host</b>: a pack may have written it.
     */
    public Builder authorization(Function<URI, Optional<String>> header) {
      authorization = requireNonNull(header, "authorization");
      return this;
    }

    /** The reader. */
    public Packs build() {
      return new Packs(
          new Options(
              cache,
              locked,
              offline,
              readOnly,
              List.copyOf(verifiers),
              ceiling,
              limits,
              http,
              authorization));
    }
  }
}
