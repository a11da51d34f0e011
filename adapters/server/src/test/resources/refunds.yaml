writ: 1
name: refunds
description: Weighs a complaint against the returns policy, and pays the order back.
inputs:
  order: {type: string, minLength: 1, description: "The order's number, such as A-17."}
  euros: {type: number, exclusiveMinimum: 0}
  channel: {enum: [email, phone, shop], default: email}
  urgent: {type: boolean, default: false}
  tags: {type: array, items: {type: string}, default: []}
policy:
  ask: [{tool: refund, when: input.euros > 100}]
budget: {toolCalls: 12, modelCalls: 4, tokens: 50000}
verification:
  rules:
    confident: {that: "output.claims[0].confidence >= 0.5", message: Be sure before you recommend a refund.}
steps:
  - {id: order, uses: orders.find, with: {order: "${{ inputs.order }}"}}
  - {id: terms, uses: terms.search, with: {query: returns}}
  - id: assess
    uses: agent:assessor
    needs: [order, terms]
    with: {prompt: "Order ${{ inputs.order }} arrived broken. May it be refunded?"}
    verify: [confident]
  - id: refund
    uses: refund
    needs: [assess]
    with: {order: "${{ inputs.order }}", euros: "${{ inputs.euros }}"}
    compensate: {uses: refund.undo, with: {order: "${{ inputs.order }}"}}
  - {id: letter, uses: letters.write, needs: [refund], with: {order: "${{ inputs.order }}"}}
  - {id: notify, uses: mail.send, needs: [refund], with: {order: "${{ inputs.order }}"}}
outputs:
  receipt: ${{ steps.refund.output }}
