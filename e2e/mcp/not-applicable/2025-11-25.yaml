server:
  # They call the suite's own fixtures by name, such as `test_simple_text`.
  - resources-read-binary:resources-read-binary
  - resources-read-text:resources-read-text
  - resources-templates-read:resources-templates-read
  - tools-call-audio:tools-call-audio
  - tools-call-embedded-resource:tools-call-embedded-resource
  - tools-call-error:tools-call-error
  - tools-call-image:tools-call-image
  - tools-call-mixed-content:tools-call-mixed-content
  - tools-call-simple-text:tools-call-simple-text
  - tools-call-with-progress:tools-call-with-progress
  # Capabilities that are not declared: prompts, completion, logging and subscriptions.
  - completion-complete:completion-complete
  - logging-set-level:logging-set-level
  - prompts-get-embedded-resource:prompts-get-embedded-resource
  - prompts-get-simple:prompts-get-simple
  - prompts-get-with-args:prompts-get-with-args
  - prompts-get-with-image:prompts-get-with-image
  - prompts-list:prompts-list
  - resources-subscribe:resources-subscribe
  - resources-unsubscribe:resources-unsubscribe
  - tools-call-with-logging:tools-call-with-logging
  # The server never asks the client for anything, so that a client cannot approve.
  - elicitation-sep1034-defaults:elicitation-sep1034-general
  - elicitation-sep1330-enums:elicitation-sep1330-general
  - tools-call-elicitation:tools-call-elicitation
  - tools-call-sampling:tools-call-sampling
  # The server keeps no sessions.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
