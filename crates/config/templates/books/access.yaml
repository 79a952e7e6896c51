# A call needs the right in both the agent's permission sets and the user's.
# R read, I insert, M modify, D delete, X execute an action.

permission_sets:
  books:
    permissions:
      ledger: R
      sales: R
      purchases: R
      receivables: R
      payables: R
      budgets: R
      stock: R
      customers: RM
      vendors: R
      items: R
      salesInvoices: R
      salesInvoiceLines: R
      purchaseInvoices: R
      salesCreditMemos: R
      purchaseCreditMemos: R
      salesOrders: R
      salesOrderLines: R
      purchaseOrders: R
      purchaseOrderLines: R
      customerPayments: R
      vendorPayments: R
      bankAccounts: R
      dimensions: R
      dimensionValues: R
      agedAccountsReceivables: R
      agedAccountsPayables: R
      accounts: R
      generalLedgerEntries: R
      trialBalances: R
      journals: R
      journalLines: RIMD
      dimensionSetLines: RI
      agedReceivables: X
      agedPayables: X
      incomeStatement: X
      balanceSheet: X
      budgetComparison: X
      cashForecast: X
      closeChecklist: X
      trialBalance: X

users:
  YOUR-USER-NAME: {permission_sets: [books], roles: [admin]}
  YOUR-APPROVER-NAME: {permission_sets: [books]}   # an approver needs to read, and these rights to edit
