package dev.writ.models;

import dev.writ.admin.Sealer;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Dataset;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import dev.writ.run.Attachment;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The call that a client gets when a test uses it without a run. Only loopback is granted. */
final class DirectCall implements ToolCall, Authority {
  static final String KEY = "sk-test-4f9a1c7e2b8d6035";

  final List<String> progress = new ArrayList<>();
  String key = KEY;
  int maxResultBytes = 1 << 20;
  Path workspace;

  @Override
  public Optional<Dataset> dataset(String id) {
    return Optional.empty();
  }

  @Override
  public ToolDescription description() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Tenant tenant() {
    throw new UnsupportedOperationException();
  }

  @Override
  public JsonObject context() {
    return JsonObject.EMPTY;
  }

  @Override
  public RunId run() {
    throw new UnsupportedOperationException();
  }

  @Override
  public String step() {
    throw new UnsupportedOperationException();
  }

  @Override
  public String idempotencyKey() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void authorise(Object input) {
    throw new UnsupportedOperationException();
  }

  @Override
  public JsonValue pinned() {
    throw new UnsupportedOperationException();
  }

  @Override
  public String artifact(String name, InputStream content) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void charge(String counter, BigDecimal amount) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void estimate(String counter, BigDecimal amount) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Authority authority() {
    return this;
  }

  @Override
  public Optional<Sealer> sealer() {
    return Optional.empty();
  }

  @Override
  public int maxResultBytes() {
    return maxResultBytes;
  }

  @Override
  public String secret(Secret secret) {
    return key;
  }

  @Override
  public String mask(String text) {
    return key.isBlank() ? text : text.replace(key.strip(), Secret.MASK);
  }

  @Override
  public void progress(String text) {
    progress.add(text);
  }

  @Override
  public Optional<Path> workspace() {
    return Optional.ofNullable(workspace);
  }

  @Override
  public boolean allows(Secret secret) {
    return true;
  }

  @Override
  public List<String> entries(Grant grant) {
    return grant.equals(Grant.HOSTS) ? List.of("127.0.0.1") : List.of();
  }

  @Override
  public boolean allows(Grant grant, Predicate<String> covers) {
    return grant.equals(Grant.PRIVATE_NETWORK) || entries(grant).stream().anyMatch(covers);
  }

  @Override
  public Attachment attach(String name, String mediaType, InputStream content) {
    throw new UnsupportedOperationException();
  }

  @Override
  public InputStream openArtifact(String digest) {
    throw new UnsupportedOperationException();
  }
}
