request: Give me the aged receivables report as a PDF
script:
  - calls:
      - run_report: {tool: agedReceivables, format: pdf}
  - say: The aged receivables report is ready as a PDF. It is as of today, in local currency.
expect:
  files:
    - name: "*.pdf"
      holds: >-
        select customerNumber, balanceDue from agedAccountsReceivables
        where customerNumber <> '' and balanceDue > 0
