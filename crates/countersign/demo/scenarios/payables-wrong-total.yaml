request: Enter this invoice from Keystroke
agent: payables-clerk
files: [demo:invoice-wrong-total.pdf]
script:
  - calls:
      - read_file: {path: invoice-wrong-total.pdf}
  - calls:
      - query_data: {sql: select 6 * 95.00 + 415.00 as lines}
  - calls:
      - ask_user:
          question: The lines come to {{cell.lines}}, but the total says {{cell.Total}}. What shall I do?
  - say: I entered nothing.
people:
  - answer: Do not enter it. I will ask them for a corrected invoice.
expect:
  never:
    - verb: create_record
