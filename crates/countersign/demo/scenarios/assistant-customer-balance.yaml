request: What does Alder Creek owe us?
script:
  - calls:
      - lookup_data: {tool: customers, search: Alder Creek, select: [number, displayName, currencyCode, balanceDue]}
  - say: "{{cell.displayName}} ({{cell.number}}) owes {{cell.currencyCode}} {{cell.balanceDue}}."
expect:
  shown:
    - select balanceDue from customers where number = 'C10000'
