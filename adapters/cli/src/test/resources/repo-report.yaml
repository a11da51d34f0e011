writ: 1
name: repo-report
description: Reports on the Git repository that is the workspace.
inputs:
  title: {type: string, default: Repository report}
  marker: {type: string, default: Copyright}
policy:
  files: {read: [.], write: [target/report]}
  commands: [git]
concurrency: 4
steps:
  - id: log
    uses: process.run
    with: {command: [git, log, --max-count=5, "--format=- %h %s"]}
  - id: readme
    uses: files.read
    with: {path: README.md}
  - id: pages
    uses: files.list
    with: {path: docs, glob: "*.md"}
  - id: marks
    uses: files.search
    with: {path: docs, text: "${{ inputs.marker }}"}
  - id: report
    needs: [log, readme, pages, marks]
    uses: files.write
    with:
      path: target/report/report.md
      text: |
        # ${{ inputs.title }}

        - Characters in README.md: ${{ size(steps.readme.output.text) }}
        - Pages in docs: ${{ size(steps.pages.output.entries) }}
        - Lines there with "${{ inputs.marker }}": ${{ size(steps.marks.output.matches) }}

        ## Latest commits

        ${{ steps.log.output.stdout }}
outputs:
  report: ${{ steps.report.output.path }}
  artifact: ${{ steps.report.output.artifact }}
