package dev.writ.spi;

import dev.writ.run.Tenant;
import java.time.Instant;

record StoredArtifactValue(Tenant tenant, String address, long size, Instant stored)
    implements StoredArtifact {}
