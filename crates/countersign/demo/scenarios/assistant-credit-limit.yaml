request: Which customers have exceeded their credit limit?
also:
  - Who is over their credit limit?
  - Which customers are over their credit limit?
script:
  - calls:
      - lookup_data:
          tool: customers
          filter: balanceDue gt creditLimit and creditLimit gt 0
          select: [number, displayName, currencyCode, balanceDue, creditLimit]
          order_by: balanceDue desc
  - say: >-
      The customers in the table are over their credit limit. {{cell.displayName}} owes the most:
      {{cell.balanceDue}} against a limit of {{cell.creditLimit}}. A limit of 0 means no limit, so
      those customers are left out.
expect:
  shown:
    - select number from customers where creditLimit > 0 and balanceDue > creditLimit
