request: How much of our receivables is overdue?
script:
  - calls:
      - query_data:
          sql: >-
            select currencyCode, count(*) as invoices, sum(remainingAmount) as overdue
            from salesInvoices where status = 'Open' and dueDate < current_date
            group by 1 order by overdue desc
  - say: The table has each currency apart. The largest is {{cell.currencyCode}} {{cell.overdue}}.
expect:
  shown:
    - >-
      select currencyCode, sum(remainingAmount) from salesInvoices
      where remainingAmount > 0 and status = 'Open' and current_date - dueDate > 0 group by 1
