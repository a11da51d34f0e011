writ: 1
name: pay-invoices
inputs:
  file: {type: string}
policy:
  ask:
    - tool: ledger.pay
      when: input.amount > 10000
steps:
  - id: read
    uses: invoices.read
    with: {path: "${{ inputs.file }}"}
  - id: pay
    needs: [read]
    uses: pay-each
    with: {invoices: "${{ steps.read.output }}"}
outputs:
  receipts: ${{ steps.pay.output }}
