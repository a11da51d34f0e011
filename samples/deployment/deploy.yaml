writ: 1
name: deploy
inputs:
  release: {type: string}
  channel: {enum: [preview, stable]}
policy:
  ask:
    - tool: region.install
      when: input.region == 'europe'
flows:
  region: {file: region.yaml, version: ^1.0.0}
steps:
  - id: channel
    route: {on: inputs.channel, cases: {preview: [staging], stable: [canary]}}
  - id: staging
    needs: [channel]
    uses: flow:region
    with: {region: staging, release: "${{ inputs.release }}"}
  - id: canary
    needs: [channel]
    uses: flow:region
    with: {region: europe, release: "${{ inputs.release }}"}
  - id: rest
    needs: [canary]
    foreach: {items: [america, aisa], maxItems: 8} # The typo is what the demo repairs.
    uses: flow:region
    with: {region: "${{ item }}", release: "${{ inputs.release }}"}
