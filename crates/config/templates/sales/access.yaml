# A call needs the right in both the agent's permission sets and the user's.
# R read, I insert, M modify, D delete, X execute an action.

permission_sets:
  sales-desk:
    permissions:
      sales: R
      receivables: R
      customers: R
      items: R
      salesQuotes: RIMD
      salesQuotes.makeOrder: X
      salesQuoteLines: RIMD
      salesOrders: RI       # makeOrder inserts an order
      salesOrderLines: R

users:
  YOUR-USER-NAME: {permission_sets: [sales-desk], roles: [admin]}
  YOUR-APPROVER-NAME: {permission_sets: [sales-desk]}   # an approver needs to read, and these rights to edit
