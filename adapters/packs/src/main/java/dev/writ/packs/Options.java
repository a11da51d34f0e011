package dev.writ.packs;

import dev.writ.flow.Limits;
import dev.writ.http.Http;
import dev.writ.policy.Policy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What {@link Packs.Builder} was told. */
record Options(
    @Nullable Path cache,
    boolean locked,
    boolean offline,
    boolean readOnly,
    List<PackVerifier> verifiers,
    @Nullable Policy ceiling,
    Limits limits,
    Supplier<Http> http,
    Function<URI, Optional<String>> authorization) {}
