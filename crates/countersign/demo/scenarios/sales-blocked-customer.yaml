request: Quote two black Aspen bookcases to Saltmarsh Hotels
agent: sales-desk
script:
  - calls:
      - lookup_data: {tool: customers, search: Saltmarsh, select: [number, displayName, blocked]}
  - say: "{{cell.displayName}} is blocked ({{cell.blocked}}), so I made no quote."
expect:
  shown:
    - select blocked from customers where number = 'C10230'
  never:
    - verb: create_record
