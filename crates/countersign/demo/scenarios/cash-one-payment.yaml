request: Hazelmoor Staffing paid their open invoice in full today. The bank's reference is BK80001.
agent: cash-clerk
script:
  - calls:
      - query_data:
          sql: >-
            select number, customerNumber, -remainingAmount as amount from salesInvoices
            where customerName ilike 'Hazelmoor%' and status = 'Open'
  - calls:
      - create_record:
          tool: customerPayments
          values:
            customerNumber: "{{cell.customerNumber}}"
            appliesToInvoiceNumber: "{{cell.number}}"
            amount: "{{cell.amount}}"
            externalDocumentNumber: BK80001
  - say: "{{result}}"
people:
  - decision: approve
expect:
  changes: [customerPayments]
  books:
    - sql: select appliesToInvoiceNumber, amount, postingDate, externalDocumentNumber from customerPayments
      same_as: >-
        select number, -remainingAmount, current_date, 'BK80001' from salesInvoices
        where customerNumber = 'C10410' and status = 'Open'
