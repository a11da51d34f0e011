package dev.writ.retrieval;

import dev.writ.knowledge.Embedding;
import dev.writ.run.Tenant;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The vectors of passages, one file each, named for its text. So a dataset that changes pays only
 * for its new passages, and processes can share the folder with no lock. A damaged file counts as
 * missing.
 */
record VectorFiles(Path folder, Embedding.Space space) {
  static VectorFiles of(Path root, Tenant tenant, Embedding.Space space) {
    return new VectorFiles(
        root.resolve(Disk.nameOf(tenant.name())).resolve(Disk.nameOf(space.toString())), space);
  }

  Optional<Embedding> find(String text) throws IOException {
    int length = space.dimensions() * Float.BYTES;
    try (InputStream in = Files.newInputStream(folder.resolve(Disk.nameOf(text)))) {
      byte[] bytes = in.readNBytes(length + Integer.BYTES);
      return bytes.length == length + Integer.BYTES
              && ByteBuffer.wrap(bytes).getInt(length) == Disk.checksum(bytes, length)
          ? Optional.of(Vectors.fromBytes(space.model(), ByteBuffer.wrap(bytes, 0, length)))
          : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  void keep(String text, Embedding embedding) throws IOException {
    byte[] values = Vectors.toBytes(embedding.values());
    Disk.createFolder(folder);
    Files.write(
        folder.resolve(Disk.nameOf(text)),
        ByteBuffer.allocate(values.length + Integer.BYTES)
            .put(values)
            .putInt(Disk.checksum(values, values.length))
            .array());
  }
}
