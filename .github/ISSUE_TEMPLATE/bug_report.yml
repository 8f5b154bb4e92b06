name: Bug report
description: A call failed, or said that it worked when it did not
labels: [bug]
body:
  - type: markdown
    attributes:
      value: For a way round a guardrail or the daemon's authentication, read SECURITY.md first.
  - type: textarea
    id: what
    attributes:
      label: What happened, and what did you expect?
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: Output of `arc-control-mcp doctor --live`
      description: Run it with the settings that your MCP client gives the server. It lists none of your tabs.
      render: text
    validations:
      required: true
  - type: textarea
    id: call
    attributes:
      label: The call and its result
      description: Best of all, steps for `arc-control-mcp batch` on a public page. Take out anything private.
      render: json
  - type: input
    id: client
    attributes:
      label: MCP client and its version
