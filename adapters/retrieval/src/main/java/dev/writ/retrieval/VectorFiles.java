package dev.writ.retrieval;

import dev.writ.admin.Sealer;
import dev.writ.knowledge.Embedding;
import dev.writ.run.Tenant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The vectors of passages, one file each, named for its text. So a dataset that changes pays only
 * for its new passages, and processes can share the folder with no lock. A damaged file counts as
 * missing.
 */
record VectorFiles(
    VectorFolder folder, Tenant tenant, Embedding.Space space, @Nullable Sealer sealer) {
  Optional<Embedding> find(String text) throws IOException {
    int length = space.dimensions() * Float.BYTES;
    return folder
        .read(Disk.nameOf(tenant.name()), keyOf(text), sealer)
        .filter(bytes -> bytes.length == length + Integer.BYTES)
        .filter(bytes -> ByteBuffer.wrap(bytes).getInt(length) == Disk.checksum(bytes, length))
        .map(bytes -> Vectors.fromBytes(space.model(), ByteBuffer.wrap(bytes, 0, length)));
  }

  void keep(String text, Embedding embedding) throws IOException {
    byte[] values = Vectors.toBytes(embedding.values());
    byte[] checked =
        ByteBuffer.allocate(values.length + Integer.BYTES)
            .put(values)
            .putInt(Disk.checksum(values, values.length))
            .array();
    folder.write(Disk.nameOf(tenant.name()), keyOf(text), checked, sealer);
  }

  private String keyOf(String text) {
    return Disk.nameOf(space.toString()) + "/" + Disk.nameOf(text);
  }
}
