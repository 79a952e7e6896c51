# What the scripted model plays, both for the frozen store and for the tests that carry it on.
request: Look around
prefix: true
script:
  - calls:
      - lookup_data: {tool: customers, top: 2, select: [number, displayName, balanceDue]}
  - say: All is well.
others:
  - request: Take notes
    script:
      - calls:
          - read_file: {path: list.csv}
          - query_data: {sql: "select number, unitPrice from items order by 1 limit 2", download: csv}
          - lookup_data: {tool: nothing}
          - delete_record: {tool: customers, key: C10000}
      - say: Noted.
  - request: Remember this
    script:
      - calls:
          - remember: {text: Ana prefers short answers.}
      - say: Remembered.
  - request: Book the office supplies
    script:
      - calls:
          - create_record:
              tool: journalLines
              values: {accountNumber: "6100", amount: "500.10", description: Office Supplies}
              reason: The receipt is for paper.
      - say: "Booked {{cell.amount}}."
  - request: Quote the desks
    script:
      - calls:
          - lookup_data: {tool: items, top: 1, select: [number]}
      - calls:
          - create_record:
              tool: salesQuotes
              values: {customerNumber: C10000, externalDocumentNumber: FROZEN-1}
              children:
                salesQuoteLines:
                  - {lineType: Item, lineObjectNumber: "{{cell.number}}", quantity: 2, unitPrice: 600}
      - say: Quoted.
  - request: Ask me
    script:
      - calls:
          - ask_user: {question: "Which colour?", choices: [White, Black]}
      - say: "{{result}}"
  - request: Have the clerk ask
    script:
      - calls:
          - delegate: {tool: clerk, task: Ask me}
      - say: The clerk has asked.
  - request: Have the clerk add a vendor
    script:
      - calls:
          - delegate: {tool: clerk, task: Add the vendor}
      - say: The clerk has added it.
  - request: Add the vendor
    script:
      - calls:
          - create_record: {tool: vendors, values: {number: V-FROZEN, displayName: Frost Paper}}
      - say: Added.
  - request: Send the scout
    script:
      - calls:
          - delegate: {tool: scout, task: Look around}
      - say: The scout is on its way.
  - request: Write the plan
    script:
      - calls:
          - create_file: {path: plan.md, content: "# Plan\n\nCount the stock."}
      - calls:
          - set_state: {state: ready, reason: The plan is whole.}
      - calls:
          - handoff: {agent: scout, note: See plan.md.}
