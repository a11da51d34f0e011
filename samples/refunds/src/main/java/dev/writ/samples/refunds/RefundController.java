package dev.writ.samples.refunds;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** An order's number is its run's id, so asking twice refunds once. */
@RestController
class RefundController {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final Map<ErrorCode, HttpStatus> STATUSES =
      Map.of(
          ErrorCode.INVALID_INPUT, HttpStatus.BAD_REQUEST,
          ErrorCode.NOT_FOUND, HttpStatus.NOT_FOUND,
          ErrorCode.RUN_CONFLICT, HttpStatus.CONFLICT,
          ErrorCode.WAIT_CLOSED, HttpStatus.CONFLICT,
          ErrorCode.APPROVAL_EXPIRED, HttpStatus.CONFLICT);

  record Request(@Nullable BigDecimal euros) {}

  /** A real service takes the approver from its authenticated user. */
  record Decision(@Nullable Boolean approved, @Nullable String approver, @Nullable String reason) {}

  record Refund(
      String order,
      String status,
      List<String> approvals,
      @Nullable String reference,
      @Nullable String error) {
    static Refund of(Run run) {
      return new Refund(
          run.id().value(),
          run.status().toString(),
          run.approvals().stream().map(Wait::id).toList(),
          run.outputs().find("reference").map(JsonValue::asText).orElse(null),
          run.failure().map(failure -> failure.code().code()).orElse(null));
    }
  }

  private final Writ writ;
  private final Flow flow;

  RefundController(Writ writ, Flow flow) {
    this.writ = writ;
    this.flow = flow;
  }

  @PutMapping("/refunds/{order}")
  Refund request(@PathVariable String order, @RequestBody Request request) {
    JsonObject inputs = Json.object().with("order", order).with("euros", request.euros());
    return Refund.of(writ.start(flow, RunId.of(order), inputs).await(PATIENCE));
  }

  @GetMapping("/refunds/{order}")
  Refund find(@PathVariable String order) {
    return Refund.of(writ.run(RunId.of(order)));
  }

  @PostMapping("/approvals/{id}")
  Refund decide(@PathVariable String id, @RequestBody Decision decision) {
    if (decision.approved() == null || decision.approver() == null) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "A decision needs 'approved' and 'approver'.");
    }
    String reason = Objects.requireNonNullElse(decision.reason(), "");
    Run run =
        decision.approved()
            ? writ.approve(id, decision.approver(), reason)
            : writ.deny(id, decision.approver(), reason);
    return Refund.of(run.await(PATIENCE));
  }

  @GetMapping(path = "/refunds/{order}/envelope", produces = "application/jsonl")
  byte[] envelope(@PathVariable String order) throws IOException {
    Path file = Files.createTempFile("refund", ".writ");
    try {
      writ.run(RunId.of(order)).export(file);
      return Files.readAllBytes(file);
    } finally {
      Files.delete(file);
    }
  }

  @ExceptionHandler
  ProblemDetail problem(WritException e) {
    return ProblemDetail.forStatusAndDetail(
        STATUSES.getOrDefault(e.code(), HttpStatus.INTERNAL_SERVER_ERROR), e.failure().toString());
  }
}
