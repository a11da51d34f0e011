package dev.writ.spi;

import dev.writ.run.Tenant;
import java.time.Instant;

/**
 * An artifact as a store lists it.
 *
 * @param tenant its owner
 * @param address what {@link ArtifactStore#open} takes
 * @param size its length in bytes
 * @param stored when it was last put, by the system's clock
 */
public record StoredArtifact(Tenant tenant, String address, long size, Instant stored) {}
