package dev.writ.core.plan;

import dev.writ.core.document.Document;
import dev.writ.core.document.Durations;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.policy.PolicyBuilder;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.internal.Core;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** Implements the factories of {@link Flow} and {@link Policy}. */
public final class ManifestProvider implements Core.Manifests {
  /** For the service loader. */
  public ManifestProvider() {}

  @Override
  public Flow readFlow(Path file, Limits limits) {
    return new FlowValue(Document.read(file, ErrorCode.INVALID_MANIFEST, limits), file);
  }

  @Override
  public Flow readFlow(Path file, Limits limits, Map<String, byte[]> folder) {
    return FlowValue.ofCopy(file, limits, folder);
  }

  @Override
  public Flow parseFlow(String text, Limits limits) {
    return new FlowValue(
        Document.parse("manifest", text, ErrorCode.INVALID_MANIFEST, limits), null);
  }

  @Override
  public Flow.Builder flowBuilder(String name) {
    return new FlowBuilder(name);
  }

  @Override
  public Policy readPolicy(Path file) {
    return PolicyValue.of(Document.read(file, ErrorCode.INVALID_POLICY, Limits.defaults()));
  }

  @Override
  public Policy parsePolicy(String text) {
    return PolicyValue.of(
        Document.parse("policy", text, ErrorCode.INVALID_POLICY, Limits.defaults()));
  }

  @Override
  public Duration duration(String text) {
    return Durations.parse(text);
  }

  @Override
  public Contract readContract(Path file) {
    return contract(Document.read(file, ErrorCode.INVALID_POLICY, Limits.defaults()));
  }

  @Override
  public Contract parseContract(String text) {
    return contract(Document.parse("contract", text, ErrorCode.INVALID_POLICY, Limits.defaults()));
  }

  private static Contract contract(Document document) {
    return ContractValue.fromJson(document.check(ErrorCode.INVALID_POLICY, ContractValue::read));
  }

  @Override
  public Policy.Builder policyBuilder() {
    return new PolicyBuilder();
  }
}
