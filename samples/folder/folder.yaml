writ: 1
name: folder
description: Summarises a folder of notes. Every change to the folder needs an approval.
policy:
  commands: [node]
  ask: ["action:write"]
mcp:
  fs:
    command: [node, node_modules/@modelcontextprotocol/server-filesystem/dist/index.js, notes]
    tools:
      list_directory: {kind: read}
      read_text_file: {kind: read}
      write_file: {kind: idempotent, actions: [write]}
      move_file: {actions: [write]}
models:
  main:
    provider: scripted # These replies are fixed. No language model is involved.
    replies:
      - calls:
          - {name: mcp_fs_list_directory, arguments: {path: .}}
      - calls:
          - {name: mcp_fs_read_text_file, arguments: {path: monday.txt}}
          - {name: mcp_fs_read_text_file, arguments: {path: tuesday.txt}}
      - calls:
          - name: mcp_fs_write_file
            arguments: {path: summary.txt, content: "The pump leaked on Monday and was mended on Tuesday.\n"}
      - calls:
          - {name: mcp_fs_move_file, arguments: {source: monday.txt, destination: monday.old}}
      - I wrote summary.txt.
agents:
  clerk:
    model: main
    instructions: You keep a folder of notes in order.
    tools: ["mcp:fs/list_directory", "mcp:fs/read_text_file", "mcp:fs/write_file", "mcp:fs/move_file"]
steps:
  - id: tidy
    uses: agent:clerk
    with: {prompt: Summarise the notes in summary.txt.}
outputs:
  report: ${{ steps.tidy.output.text }}
