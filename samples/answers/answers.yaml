writ: 1
name: answers
description: Answers a question from the tool library's handbook, with citations.
inputs:
  question: {type: string, minLength: 1}
policy:
  files: {read: [documents]}
datasets:
  handbook: {path: documents, version: "1", state: experimental}
retrieval:
  handbook: {dataset: handbook, language: en, topK: 3}
reasoning:
  answer: {language: en}
steps:
  - id: find
    uses: retrieval:handbook
    with: {query: "${{ inputs.question }}"}
  - id: reason
    needs: [find]
    uses: reasoning:answer
    with: {question: "${{ inputs.question }}", evidence: "${{ steps.find.output.evidence }}"}
  - id: report
    needs: [reason]
    uses: artifacts.write
    with: {name: answer.json, text: "${{ json(steps.reason.output) }}"}
outputs:
  answer: ${{ steps.reason.output.answer }}
  sources: ${{ steps.reason.output.sources }}
  report: ${{ steps.report.output.artifact }}
