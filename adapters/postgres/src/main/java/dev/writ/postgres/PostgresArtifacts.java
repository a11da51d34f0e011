package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Artifacts as rows of a mebibyte each, so that neither memory nor a connection is held for the
 * length of one. An upload has no address until it is complete, and none again once it is replaced.
 */
final class PostgresArtifacts implements ArtifactStore {
  private static final int CHUNK = 1 << 20;
  private static final int PAGE = 1000;
  private static final Pattern ADDRESS = Pattern.compile("sha256:[0-9a-f]{64}|sealed:[0-9a-f]{80}");

  private final Database database;

  PostgresArtifacts(Database database) {
    this.database = database;
  }

  @Override
  public String put(Tenant tenant, InputStream content) {
    MessageDigest hash = ChunkStream.sha256();
    return store(tenant, new DigestInputStream(content, hash), () -> ChunkStream.address(hash));
  }

  @Override
  public void put(Tenant tenant, InputStream content, Supplier<String> address) {
    store(tenant, content, address);
  }

  private String store(Tenant tenant, InputStream content, Supplier<String> naming) {
    UUID upload = UUID.randomUUID();
    update(
        "INSERT INTO writ_artifacts (upload, tenant, stored) VALUES (?, ?, clock_timestamp())",
        upload,
        tenant.name());
    try {
      long size = 0;
      for (byte[] chunk = next(content); chunk.length > 0; chunk = next(content)) {
        requireUpload(
            update(
                """
            WITH touched AS (
              UPDATE writ_artifacts SET stored = clock_timestamp() WHERE upload = ? RETURNING upload)
            INSERT INTO writ_chunks SELECT upload, ?, ? FROM touched""",
                upload,
                size,
                chunk));
        size += chunk.length;
      }
      String address = naming.get();
      if (!ADDRESS.matcher(address).matches()) {
        throw new WritException(
            ErrorCode.INVALID_USE, "An address is 'sealed:' and 80 lower-case hexadecimal digits.");
      }
      publish(upload, tenant, address, size);
      return address;
    } catch (RuntimeException e) {
      try {
        update("DELETE FROM writ_artifacts WHERE upload = ? AND size IS NULL", upload);
      } catch (WritException leftForASweep) {
        e.addSuppressed(leftForASweep);
      }
      throw e;
    }
  }

  private static byte[] next(InputStream content) {
    try {
      return content.readNBytes(CHUNK);
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.STORE_FAILED, "Could not read the artifact's bytes: " + e, e);
    }
  }

  /**
   * Whoever is reading the upload that this replaces can go on in this one if the bytes are the
   * same. Encrypted bytes never are, so those stay until a sweep.
   */
  private void publish(UUID upload, Tenant tenant, String address, long size) {
    String makeWay =
        address.startsWith(ChunkStream.HASHED)
            ? "DELETE FROM writ_artifacts"
            : "UPDATE writ_artifacts SET address = NULL, stored = clock_timestamp()";
    database.transaction(
        "keep an artifact in",
        sql -> {
          sql.query(
              "SELECT pg_advisory_xact_lock(hashtext(?), hashtext(?))",
              row -> true,
              tenant.name(),
              address);
          sql.within(Sql.BULK)
              .update(makeWay + " WHERE tenant = ? AND address = ?", tenant.name(), address);
          requireUpload(
              sql.update(
                  "UPDATE writ_artifacts SET address = ?, size = ?, stored = clock_timestamp() WHERE upload = ?",
                  address,
                  size,
                  upload));
          return true;
        });
  }

  private static void requireUpload(int rows) {
    if (rows == 0) {
      throw new WritException(
          ErrorCode.STORE_FAILED,
          "An artifact was so slow to arrive that its first part has been swept away. Store it again.");
    }
  }

  @Override
  public InputStream open(Tenant tenant, String digest) {
    if (!ADDRESS.matcher(digest).matches()) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "There is no such artifact. A digest is 'sha256:' and 64 lower-case hexadecimal digits.");
    }
    Map.Entry<UUID, Long> upload =
        database
            .use(
                "open an artifact in",
                sql ->
                    sql.first(
                        "SELECT upload, size FROM writ_artifacts WHERE tenant = ? AND address = ?",
                        row -> Map.entry(row.getObject(1, UUID.class), row.getLong(2)),
                        tenant.name(),
                        digest))
            .orElseThrow(
                () ->
                    new WritException(ErrorCode.NOT_FOUND, "There is no artifact " + digest + "."));
    return new ChunkStream(
        digest,
        upload.getValue(),
        start ->
            database.use(
                "read an artifact from",
                sql ->
                    sql.first(
                        """
        SELECT bytes FROM writ_chunks WHERE start = ? AND upload = coalesce(
          (SELECT upload FROM writ_artifacts WHERE upload = ?),
          (SELECT upload FROM writ_artifacts WHERE tenant = ? AND address = ?))""",
                        row -> row.getBytes(1),
                        start,
                        upload.getKey(),
                        tenant.name(),
                        digest)));
  }

  @Override
  public void forEach(Consumer<StoredArtifact> visitor) {
    List<StoredArtifact> page = after("", "");
    while (!page.isEmpty()) {
      page.forEach(visitor);
      StoredArtifact last = page.get(page.size() - 1);
      page = after(last.tenant().name(), last.address());
    }
  }

  private List<StoredArtifact> after(String tenant, String address) {
    return database.use(
        "list the artifacts of",
        sql ->
            sql.query(
                """
        SELECT * FROM writ_artifacts WHERE address IS NOT NULL AND (tenant, address) > (?, ?)
        ORDER BY tenant, address LIMIT ?""",
                row ->
                    StoredArtifact.of(
                        Tenant.of(row.getString("tenant")),
                        row.getString("address"),
                        row.getLong("size"),
                        Sql.time(row, "stored")),
                tenant,
                address,
                PAGE));
  }

  @Override
  public boolean delete(StoredArtifact listed) {
    return update(
            "DELETE FROM writ_artifacts WHERE tenant = ? AND address = ? AND stored = ?",
            listed.tenant().name(),
            listed.address(),
            listed.stored())
        > 0;
  }

  @Override
  public void sweep(Instant idleSince) {
    update("DELETE FROM writ_artifacts WHERE address IS NULL AND stored <= ?", idleSince);
  }

  private int update(String statement, Object... values) {
    return database.use(
        "change an artifact in", sql -> sql.within(Sql.BULK).update(statement, values));
  }
}
