request: Give me the aged receivables report as a PDF
script:
  - calls:
      - run_report: {tool: agedReceivables, format: pdf}
  - say: "{{result}}"
expect:
  files:
    - name: "*.pdf"
      holds: >-
        select customerNumber, balanceDue from agedAccountsReceivables
        where customerNumber <> '' and balanceDue > 0
