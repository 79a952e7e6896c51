# What an agent can reach. A write that is not named here is not allowed, and `on-confirmation`
# shows a person the change before it is sent.

tool_configurations:
  books:
    description: Look things up, run reports and draft journal lines.
    allow_write_operations: true    # the master switch: set it to false to stop every write
    tools:
      customers:
        usage: Balances and credit limits
        allow_modify: on-confirmation
      vendors:
      items:
      salesInvoices:
      salesInvoiceLines: {parent: salesInvoices}
      purchaseInvoices:
      agedAccountsReceivables:
      agedAccountsPayables:
      accounts:
        usage: The chart of accounts
      generalLedgerEntries:
      trialBalances:
      journals:
      journalLines:
        usage: The journal's balancing account takes the other side, so one line is a whole entry
        parent: journals
        default_parent: YOUR-JOURNAL-CODE      # a batch for the agent alone, with a balancing account
        marker_field: comment                  # lets a lost reply be settled without a person
        allow_create: on-confirmation
        allow_modify: on-confirmation
        allow_delete: on-confirmation
        approval_rules:
          # Above this amount in local currency, a second person decides.
          - {when: total gt 10000, approvers: [YOUR-APPROVER-NAME], not_requester: true}
      agedReceivables: {type: report, standard_report: aged-receivables}
      trialBalance: {type: report, standard_report: trial-balance}
