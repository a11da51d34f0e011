writ: 1
name: refund
inputs:
  order: {type: string}
  euros: {type: number, exclusiveMinimum: 0}
policy:
  ask:
    - tool: bank.pay
      when: input.euros > 100
steps:
  - id: pay
    uses: bank.pay
    with: {order: "${{ inputs.order }}", euros: "${{ inputs.euros }}"}
outputs:
  reference: ${{ steps.pay.output.reference }}
