# A call needs the right in both the agent's permission sets and the user's.
# R read, I insert, M modify, D delete, X execute an action.

permission_sets:
  solution-architect:
    permissions:
      customers: R
      items: R
      salesOrders: R
      salesOrderLines: R
      dimensions: R

users:
  YOUR-USER-NAME: {permission_sets: [solution-architect], roles: [admin]}
