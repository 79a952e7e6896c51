request: Match this bank statement to our open invoices
agent: cash-clerk
files: [demo:bank-statement.csv]
script:
  - calls:
      - query_data: {sql: select * from bank_statement limit 5}
  - calls:
      - write_many:
          tool: customerPayments
          operation: create
          sql: >-
            select c.number as customerNumber, i.number as appliesToInvoiceNumber,
            -b.amount as amount, b.date as postingDate, b.reference as externalDocumentNumber
            from bank_statement b, salesInvoices i join customers c on c.id = i.billToCustomerId
            where i.status = 'Open' and i.currencyCode = 'USD' and c.blocked <> 'All'
            and b.amount > 0 and b.amount <= i.remainingAmount
            and (position(i.number in upper(replace(replace(b.description, '-', ''), ' ', ''))) > 0
            or upper(c.displayName) = b.counterparty and b.amount = i.remainingAmount)
            and b.reference not in (select externalDocumentNumber from customerPayments)
          reason: Each receipt names its invoice, or is the customer's exact open amount.
    otherwise: Attach the sample bank-statement.csv, and ask the Cash Clerk.
  - calls:
      - query_data:
          sql: >-
            select date, reference, counterparty, description, amount from bank_statement
            where amount > 0 and description <> 'Card settlement'
            and reference not in (select externalDocumentNumber from customerPayments)
          download: csv
      - query_data: {sql: "select count(*) as lines, -sum(amount) as received from customerPayments"}
    otherwise: "{{result}}"
  - say: >-
      The payment journal has {{cell.lines}} lines for {{cell.received}}, ready for you to post in
      Business Central. The file lists the receipts that need a person.
people:
  - decision: approve
expect:
  changes: [customerPayments]
  books:
    - sql: select customerNumber, appliesToInvoiceNumber, amount from customerPayments
      same_as: >-
        select customerNumber, number, case number when 'PSI10214' then -4000 else -remainingAmount end
        from salesInvoices where number in ('PSI10202', 'PSI10209', 'PSI10211', 'PSI10214',
        'PSI10219', 'PSI10223', 'PSI10225', 'PSI10226', 'PSI10228', 'PSI10230', 'PSI10234',
        'PSI10237', 'PSI10244')
  files:
    # A blocked customer, an unknown payer with the amount of another's invoice, and an overpayment.
    - name: "*"
      holds: values ('SALTMARSH HOTELS'), ('TERN HOLLOW SUPPLY'), ('HAZELMOOR STAFFING')
      lacks: values ('COPPERFIELD ARCHITECTS'), ('IRONBARK COUNTY LIBRARY')
