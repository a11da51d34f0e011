# A flow with every part of the manifest. The route never takes "spare", and nothing fails.
writ: 1
name: everything
version: 1.0.0
description: Pays.
inputs:
  amount: {type: number, default: 50}
memory:
  seen: {default: 0}
policy:
  files: {read: [data.txt, more]}
  commands: [git, ls]
  trust:
    payees: [{values: [ana, bo]}, {tool: look, at: output.row}]
  deny:
    - {tool: pay, when: input.amount > 1000}
    - {action: publish}
    - {command-prefix: git push}
  ask:
    - {tool: pay, when: input.amount > 500, expires: 1h}
    - {action: delete}
    - {command-prefix: git tag}
    - {tool: pay, when: input.amount > 700, unless: {after: look, where: earlier.output == 'seen'}}
    - {tool: pay, when: "not trusted(input.to, 'payees')"}
  limits:
    - {name: daily, tool: pay, sum: input.amount, within: 1d, max: 100}
    - {name: deletes, action: delete, max: 1, over: ask, escalate: {after: 1h, to: boss}}
    - {name: pushes, command-prefix: git push, max: 1}
budget: {toolCalls: 100}
entropy: {data: 100}
datasets:
  rates: {path: data.txt, version: "1"}
contract:
  objective: Pay what is due.
  must_and_must_not: {must_not: ["command-prefix:git reset"]}
replay: {acceptability: statistically_bounded}
packs:
  extras: {version: 1.0.0}
mcp: {box: {url: a}, idle: {url: a}}
a2a: {box: {url: a}}
extensions: {box: {url: a}}
containers: {box: {url: a}}
retrieval: {box: {url: a}}
reasoning: {box: {url: a}}
memories: {box: {url: a}}
embeddings: {box: {url: a}}
models:
  main: {provider: script}
  second: {provider: script}
  idle: {provider: script}
agents:
  clerk: {model: main, instructions: Answer., contract: {objective: Answer the customer.}}
verification:
  arbiter: quorum
  rules:
    small: {that: input.amount < 100}
    fair: {judge: second, criteria: It is fair.}
    sane: {that: "${{ not has(output.none) }}"}
  verifiers: {both: [small, sane]}
flows:
  inner:
    version: 1.0.0
    inputs: {n: {default: 1}}
    steps:
      - {id: a, uses: look}
      - {id: b, needs: [a], uses: look, with: "${{ inputs.n }}"}
    outputs: {n: "${{ inputs.n }}"}
  included: {file: first.yaml}
steps:
  - {id: check, uses: assert, with: {that: inputs.amount > 1, message: "Not ${{ inputs.amount }}."}}
  - id: pay
    needs: [check]
    uses: pay
    with: {to: ana, amount: "${{ inputs.amount }}"}
    when: inputs.amount != 0
    timeout: 1h
    verify: [both]
    compensate: {uses: look, with: "${{ output.row }}"}
    remember: {seen: "${{ output.row }}"}
  - {id: again, needs: [pay], uses: look, retry: {attempts: 2}}
  - {id: each, needs: [again], uses: value, with: "${{ item }}", foreach: {items: "${{ [1, 2] }}", maxItems: 5}}
  - {id: grid, uses: value, with: "${{ item }}", matrix: {axes: {x: "${{ [1, 2] }}"}, maxItems: 5}}
  - {id: turn, uses: value, with: "${{ index }}", loop: {while: index < 2, max: 5, initial: "${{ 0 }}"}}
  - {id: pick, route: {on: inputs.amount > 1, cases: {"true": [taken]}, default: [spare]}}
  - {id: taken, needs: [pick], uses: flow:inner}
  - {id: spare, needs: [pick], uses: look, with: 1, verify: [fair]}
  - {id: file, uses: flow:included}
  - {id: nap, uses: sleep, with: {for: 1m}}
  - {id: wake, uses: sleep, with: {until: "2020-01-01T00:00:00Z"}}
  - {id: hear, uses: signal, with: {prompt: Well?, expires: 1d}}
  - {id: talk, uses: agent:clerk, with: {prompt: Hello}}
  - {id: t1, uses: mcp:box/echo}
  - {id: t2, uses: a2a:box/echo}
  - {id: t3, uses: extensions:box/echo}
  - {id: t4, uses: containers:box/echo}
  - {id: t5, uses: retrieval:box/echo}
  - {id: t6, uses: reasoning:box/echo}
  - {id: t7, uses: memories:box/echo}
  - {id: t8, uses: embeddings:box/echo}
outputs:
  row: ${{ steps.pay.output.row }}
