request: Which customers have an invoice that is more than 30 days overdue?
agent: collections-clerk
script:
  - calls:
      - query_data:
          sql: >-
            select billToName, currencyCode, sum(remainingAmount) as overdue,
            max(current_date - dueDate) as days from salesInvoices
            where status = 'Open' and dueDate < current_date - 30 group by 1, 2 order by days desc
  - say: "{{cell.billToName}} is furthest behind, at {{cell.days}} days."
expect:
  shown:
    - select distinct billToName from salesInvoices where status = 'Open' and current_date - dueDate > 30
