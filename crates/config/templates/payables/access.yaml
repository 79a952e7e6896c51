# A call needs the right in both the agent's permission sets and the user's.
# R read, I insert, M modify, D delete, X execute an action.

permission_sets:
  payables-clerk:
    permissions:
      payables: R
      purchases: R
      agedPayables: X
      vendors: R
      items: R
      accounts: R
      dimensionValues: R
      agedAccountsPayables: R
      purchaseOrders: R
      purchaseOrderLines: R
      purchaseReceipts: R
      purchaseReceiptLines: R
      taxGroups: R
      purchaseInvoices: RIMD
      purchaseInvoices.post: X
      purchaseInvoiceLines: RIMD
      purchaseCreditMemos: RID
      purchaseCreditMemos.post: X
      purchaseCreditMemoLines: RI
      attachments: RI

users:
  YOUR-USER-NAME: {permission_sets: [payables-clerk], roles: [admin]}
  YOUR-APPROVER-NAME: {permission_sets: [payables-clerk]}   # an approver needs to read, and these rights to edit
