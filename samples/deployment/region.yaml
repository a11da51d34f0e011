writ: 1
name: region
version: 1.0.0
inputs:
  region: {type: string}
  release: {type: string}
steps:
  - id: install
    uses: region.install
    with: {region: "${{ inputs.region }}", release: "${{ inputs.release }}"}
    compensate: {uses: region.remove, with: "${{ input }}"}
  - id: shift
    needs: [install]
    loop: {while: previous.percent < 100, max: 2}
    uses: region.shift
    with: {region: "${{ inputs.region }}", points: 50}
    compensate: {uses: region.shift, with: {region: "${{ inputs.region }}", points: -50}}
outputs:
  percent: ${{ steps.shift.output.percent }}
