writ: 1
name: ledger
inputs:
  cents: {type: integer, default: 500}
policy:
  commands: [./ledger.py]
extensions:
  ledger:
    command: [./ledger.py]
    env: {LEDGER: ledger.db}
    tools:
      balance:
        effect: read
        description: The balance of an account, in cents.
        input: {type: object, required: [account], properties: {account: {type: string}}}
        output: &balance {type: object, required: [balance], properties: {balance: {type: integer}}}
      post:
        effect: keyed
        description: Adds cents to an account, or takes them if negative. Refuses an overdraft.
        input: {type: object, required: [account, cents], properties: {account: {type: string}, cents: {type: integer}}}
        output: *balance
steps:
  - id: before
    uses: extensions:ledger/balance
    with: {account: travel}
  - id: post
    needs: [before]
    uses: extensions:ledger/post
    with: {account: travel, cents: "${{ inputs.cents }}"}
outputs:
  before: ${{ steps.before.output.balance }}
  after: ${{ steps.post.output.balance }}
