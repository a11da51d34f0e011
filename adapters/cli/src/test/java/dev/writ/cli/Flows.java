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

  /**
   * Reads files, has an agent summarise them and saves its answer. It takes the URL of a {@link
   * ChatStub}.
   */
  static final String DIGEST =
      """
      writ: 1
      name: digest
      inputs:
        files: {type: array, items: {type: string}}
        public: {type: boolean, default: false}
      policy:
        files: {read: [.], write: [out]}
        commands: [git, /bin/sh]
        hosts: [127.0.0.1]
        privateNetwork: true
        deny: ["action:publish"]
        ask:
          - tool: files.write
            when: startsWith(input.path, 'out/public')
      budget: {toolCalls: 50, modelCalls: 10, tokens: 20000, time: 10m}
      concurrency: 4
      models:
        main: {provider: openai-chat, model: some-model, baseUrl: "%s", apiKey: {env: MODEL_KEY}, stream: true}
      agents:
        writer: {model: main, instructions: Be brief., tools: [files.read], maxTurns: 8, maxOutputTokens: 2048}
      steps:
        - id: read
          foreach: {items: "${{ inputs.files }}", maxItems: 100}
          uses: files.read
          with: {path: "${{ item }}"}
        - id: draft
          needs: [read]
          uses: agent:writer
          with: {prompt: "Summarise ${{ json(steps.read.output) }}"}
        - id: save
          needs: [draft]
          when: inputs.public and size(steps.draft.output.text) > 0
          uses: files.write
          with: {path: out/public.md, text: "${{ steps.draft.output.text }}"}
      outputs:
        summary: ${{ steps.draft.output.text }}
      """;

  /** A scripted agent that can be continued once. */
  static final String CHAT =
      """
      writ: 1
      name: chat
      inputs:
        messages: {type: array, default: []}
      models:
        main: {provider: scripted, replies: [first, second]}
      agents:
        talker: {model: main}
      steps:
        - {id: talk, uses: "agent:talker", with: {prompt: Hello, messages: "${{ inputs.messages }}"}}
      outputs:
        said: ${{ steps.talk.output.text }}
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

  /** Saves a note for a customer, who gets two. A large one needs two supervisors. */
  static final String NOTES =
      """
      writ: 1
      name: notes
      inputs: {text: {type: string, default: small}}
      context: {customer: {type: string}, tier: {type: integer, default: 1}}
      policy:
        files: {write: [.]}
        limits: [{name: notes, tool: files.write, per: context.customer, within: 24h, max: 2, over: wait}]
        ask:
          - {tool: files.write, when: "input.text == 'large'", role: supervisor, approvers: 2, notBy: starter, because: A large note.}
      steps:
        - {id: save, uses: files.write, with: {path: "${{ context.customer }}.txt", text: "${{ inputs.text }}"}}
      """;

  /** Asks before each of two payments. */
  static final String PAY_TWICE =
      PAY
          + "  - {id: more, needs: [pay], uses: process.run, with: {command: [sh, -c, \"echo more >> ledger\"]}}\n";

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

  /** Pays, and then fails to ship until the file that {@code carrier} names exists. */
  static final String ORDER =
      """
      writ: 1
      name: order
      inputs:
        carrier: {type: string, default: post}
        boxes: {type: integer, default: 1}
      policy: {commands: [sh], files: {read: [.]}}
      steps:
        - id: pay
          uses: process.run
          with: {command: [sh, -c, "echo paid >> ledger"]}
          compensate: {uses: process.run, with: {command: [sh, -c, "echo refunded >> ledger"]}}
        - {id: ship, needs: [pay], uses: files.read, with: {path: "${{ inputs.carrier }}"}}
      outputs:
        label: ${{ steps.ship.output.text }}
        boxes: ${{ inputs.boxes }}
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
