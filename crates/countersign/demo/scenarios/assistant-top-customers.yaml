request: Chart our five largest customers by invoiced sales in USD, before tax
script:
  - calls:
      - query_data:
          sql: >-
            select customerName, sum(totalAmountExcludingTax) as sales from salesInvoices
            where status in ('Open', 'Paid') and currencyCode = 'USD'
            group by 1 order by sales desc limit 5
          chart: bar
  - say: >-
      {{cell.customerName}} leads with USD {{cell.sales}}. Drafts and canceled invoices are left out.
expect:
  shown:
    - >-
      select sum(l.amountExcludingTax) from salesInvoiceLines l
      join salesInvoices i on i.id = l.documentId
      where i.status in ('Open', 'Paid') and i.currencyCode = 'USD'
      group by i.customerNumber order by 1 desc limit 5
  files:
    - name: "*.svg"
