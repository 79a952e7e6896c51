request: Turn this client's e-mail into a specification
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
    otherwise: "{{result}}"
others:
  - request: Write the technical specification for the agreed functional specification.
    script:
      - calls:
          - read_file: {path: specs/reservations.md}
      - calls:
          - create_file:
              path: specs/reservations-technical.md
              content: |
                # Equipment reservations: technical specification

                | Requirement | Objects | Test |
                |---|---|---|
                | 1 | Table and list page Equipment Reservation | Reserve a free piece |
                | 2 | Codeunit Reservation Management, on insert and modify | An overlap is refused |
                | 3 | Action Cancel; fields Status and Reason Code | Cancelled days can be reserved |

                ## The agreed scope

                {{result}}
      - say: The technical specification is in specs/reservations-technical.md.
people:
  - answer: >-
      Yes, from the day after it is due back. A cancellation needs a reason. At most 180 days ahead.
  - {answer: Take the simplest reading., repeat: true}
  - decision: approve
expect:
  agents: [requirements-consultant, solution-architect]
  state: ready-for-architecture
  calls:
    - verb: ask_user
    - verb: create_file
    - verb: set_state
    - verb: handoff
    - verb: read_file
    - verb: create_file
  files:
    - {name: specs/*.md, by: requirements-consultant, holds: values (180)}
    - {name: specs/*-technical.md, by: solution-architect, holds: values (180)}
