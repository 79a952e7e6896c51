request: Write a reminder to Harborview Medical Clinic
agent: collections-clerk
script:
  - calls:
      - query_data:
          sql: >-
            select count(*) as overdue from salesInvoices
            where billToName ilike 'Harborview%' and status = 'Open' and dueDate < current_date
  - say: They have {{cell.overdue}} overdue invoices, so I wrote no letter.
expect:
  never:
    - verb: create_file
