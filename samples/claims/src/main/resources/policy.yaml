# What the agent may do, whatever a customer or a receipt tells it.
trust:
  accounts:
    - {tool: account, at: output.iban}
ask:
  - tool: pay
    when: not trusted(input.iban, 'accounts')
    because: The account is not the customer's account on file.
    role: supervisor
    notBy: starter
    remind: 1d
  - tool: pay
    when: input.euros > 500
    because: The claim is over 500 euros.
    role: supervisor
    approvers: 2
    notBy: starter
    remind: 1d
limits:
  - name: daily-payouts
    tool: pay
    sum: input.euros
    per: context.customer
    within: 24h
    max: 1000
    because: A customer is paid at most 1,000 euros a day.
  - name: one-payout
    tool: pay
    per: [context.customer, input.receipt]
    max: 1
    because: A receipt is paid only once.
  - {name: daily-model-calls, tool: "model:main", per: context.customer, within: 24h, max: 200}
