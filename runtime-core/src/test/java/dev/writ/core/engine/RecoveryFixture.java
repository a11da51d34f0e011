package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A flow that pays, ships and mails, where shipping fails until it is mended. */
abstract class RecoveryFixture extends EngineFixture {
  static final String ORDER =
      """
      inputs: {amount: {type: number, default: 50}, city: {type: string, default: Oslo}}
      steps:
        - {id: stock, uses: stock, with: cups}
        - {id: pay, needs: [stock], uses: pay, with: {to: ana, amount: "${{ inputs.amount }}"}, compensate: {uses: undo, with: "row ${{ output.row }} to ${{ input.to }}"}}
        - {id: ship, needs: [pay], uses: ship, with: "${{ inputs.city }}", compensate: {uses: undo, with: parcel}}
        - {id: mail, needs: [ship], uses: mail, with: "Row ${{ steps.pay.output.row }}"}
      outputs: {row: "${{ steps.pay.output.row }}"}
      """;

  final List<String> world = new CopyOnWriteArrayList<>();
  final Set<String> broken = ConcurrentHashMap.newKeySet();
  final Tool<Ledger.Payment> pay = ledger.tool();
  final Component[] tools = {
    pay,
    tool("stock", EffectKind.READ),
    tool("ship", EffectKind.ONCE),
    tool("mail", EffectKind.ONCE),
    tool("undo", EffectKind.ONCE)
  };

  private Tool<String> tool(String name, EffectKind kind) {
    return Tool.of(
        name,
        kind,
        String.class,
        (text, call) -> {
          if (broken.contains(text)) {
            throw ToolException.notApplied(text + " is out of reach");
          } else if (broken.contains("halfway " + text)) {
            throw ToolException.failed("Exit code 1");
          } else if (broken.contains("lost " + text)) {
            throw new IOException("Reset");
          }
          return world.add(name + " " + text);
        });
  }

  Run failedRun(Writ writ, String manifest, String... causes) {
    broken.addAll(List.of(causes));
    Run run = run(writ, flow(manifest));
    assertThat(run.status()).isEqualTo(RunStatus.FAILED);
    broken.clear();
    return run;
  }

  static Run derive(Writ writ, Derivation request) {
    return writ.derive(request, "ops", "").await();
  }

  static List<String> actions(Preview preview) {
    return preview.items().stream()
        .map(item -> item.action() + " " + item.step().orElse("run"))
        .toList();
  }

  /** Checks that the preview says why, and that no run is created. */
  static void assertBlocked(Writ writ, Derivation request, String reason) {
    List<RunSummary> before = writ.list(RunQuery.all());

    assertThat(writ.preview(request).items())
        .anyMatch(item -> item.action() == Preview.Action.BLOCK && item.reason().contains(reason));
    assertRefused(ErrorCode.DERIVATION_BLOCKED, () -> derive(writ, request)).contains(reason);
    assertThat(writ.list(RunQuery.all())).isEqualTo(before);
  }
}
