# A call needs the right in both the agent's permission sets and the user's.
# R read, I insert, M modify, D delete, X execute an action.

permission_sets:
  books:
    permissions:
      customers: RM
      vendors: R
      items: R
      salesInvoices: R
      salesInvoiceLines: R
      purchaseInvoices: R
      agedAccountsReceivables: R
      agedAccountsPayables: R
      accounts: R
      generalLedgerEntries: R
      trialBalances: R
      journals: R
      journalLines: RIMD
      agedReceivables: X
      trialBalance: X

users:
  YOUR-USER-NAME: {permission_sets: [books], roles: [admin]}
  YOUR-APPROVER-NAME: {permission_sets: [books]}   # an approver needs the same rights
