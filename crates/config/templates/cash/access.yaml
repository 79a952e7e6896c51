# A call needs the right in both the agent's permission sets and the user's.
# R read, I insert, M modify, D delete, X execute an action.

permission_sets:
  cash-clerk:
    permissions:
      receivables: R
      customers: R
      salesInvoices: R
      customerPaymentJournals: R
      customerPayments: RIMD

users:
  YOUR-USER-NAME: {permission_sets: [cash-clerk], roles: [admin]}
  YOUR-APPROVER-NAME: {permission_sets: [cash-clerk]}   # an approver needs to read, and these rights to edit
