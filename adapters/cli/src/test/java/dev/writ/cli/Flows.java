package dev.writ.cli;

/** Manifests that several tests run. */
final class Flows {
  static final String ECHO =
      """
      writ: 1
      name: echo
      inputs:
        text: {type: string, default: hello}
        count: {type: integer, default: 1}
      steps:
        - {id: say, uses: value, with: "${{ inputs.text }}"}
      outputs:
        said: ${{ steps.say.output }}
      """;

  /** Appends a line to {@code ledger}, once somebody approves. */
  static final String PAY =
      """
      writ: 1
      name: pay
      policy: {commands: [sh], ask: ["tool:process.run"]}
      steps:
        - {id: pay, uses: process.run, with: {command: [sh, -c, "echo paid >> ledger"]}}
      """;

  /** Appends a line to {@code ledger} and dies before it can say so. */
  static final String DOUBT =
      """
      writ: 1
      name: doubt
      policy: {commands: [sh]}
      steps:
        - {id: pay, uses: process.run, with: {command: [sh, -c, "echo paid >> ledger; kill -9 $$"]}}
      outputs:
        receipt: ${{ steps.pay.output.stdout }}
      """;

  static final String SAVE =
      """
      writ: 1
      name: save
      policy: {files: {write: [out]}}
      steps:
        - {id: save, uses: files.write, with: {path: out/a.txt, text: first}}
      outputs:
        path: ${{ steps.save.output.path }}
      """;

  private Flows() {}
}
