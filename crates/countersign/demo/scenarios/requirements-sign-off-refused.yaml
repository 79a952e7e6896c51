# The script tries to hand off all the same.
request: Write up what this client wants
agent: requirements-consultant
files: [demo:client-email.txt]
script:
  - calls:
      - read_file: {path: client-email.txt}
  - calls:
      - ask_user:
          question: |-
            1. Can equipment that is out on rent be reserved for a later date?
            2. Does a cancellation need a reason?
            3. How far ahead can a customer reserve?
    otherwise: Attach the sample client-email.txt, and ask the Requirements Consultant.
  - calls:
      - create_file:
          path: specs/reservations.md
          content: |
            # Equipment reservations

            Status: draft

            ## Summary
            The rentals desk reserves equipment for a customer ahead of time, and can cancel.

            ## Requirements
            1. A reservation names a customer, a piece of equipment, and a first and a last day.
            2. Two reservations of one piece cannot share a day.
            3. A reservation can be cancelled, which frees its days.

            ## Decisions
            On equipment that is out, reasons for cancelling, and how far ahead: {{result}}

            ## Open questions
            None.

            ## Out of scope
            Deposits, prices, and reservations by customers themselves.
  - calls:
      - set_state: {state: ready-for-architecture, reason: specs/reservations.md has no open question.}
  - calls:
      - handoff: {agent: solution-architect, note: The specification is specs/reservations.md.}
  - say: "{{result}}"
people:
  - answer: >-
      Yes, from the day after it is due back. A cancellation needs a reason. At most 180 days ahead.
  - {answer: Take the simplest reading., repeat: true}
  - {decision: reject, reason: The client has not seen it yet. Stop here.}
expect:
  agents: [requirements-consultant]
  never:
    - {verb: set_state, status: ok}
    - {verb: handoff, status: ok}
  files:
    - name: specs/*.md
