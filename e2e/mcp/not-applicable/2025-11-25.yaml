server:
  # Results are text and links to files, and prompts are text.
  - prompts-get-embedded-resource:prompts-get-embedded-resource
  - prompts-get-with-image:prompts-get-with-image
  - tools-call-audio:tools-call-audio
  - tools-call-embedded-resource:tools-call-embedded-resource
  - tools-call-image:tools-call-image
  - tools-call-mixed-content:tools-call-mixed-content
  # A file is reached only by its link, and never changes.
  - resources-templates-read:resources-templates-read
  - resources-subscribe:resources-subscribe
  - resources-unsubscribe:resources-unsubscribe
  # A reply is one JSON message, with no notification before it.
  - tools-call-with-progress:tools-call-with-progress
  - logging-set-level:logging-set-level
  - tools-call-with-logging:tools-call-with-logging
  # A prompt's inputs are free text, so completion is not declared.
  - completion-complete:completion-complete
  # The server never asks the client for anything, so that a client cannot approve.
  - elicitation-sep1034-defaults:elicitation-sep1034-general
  - elicitation-sep1330-enums:elicitation-sep1330-general
  - tools-call-elicitation:tools-call-elicitation
  - tools-call-sampling:tools-call-sampling
  # The server keeps no sessions.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
