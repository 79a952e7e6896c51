# The consultant has no access to Business Central. The architect may read a few of its lists.

models:
  reasoning: {model: YOUR-STRONGEST-MODEL-NAME}   # the architect's

tool_configurations:
  design:
    description: See what the company already has, before you design anything new
    tools:
      customers:
      items:
      salesOrders:
      salesOrderLines: {parent: salesOrders}
      dimensions:
