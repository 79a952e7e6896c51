-- Business Central takes `<=` to end before the closing entries of that day, as its own report does.
with moves as (
  select accountNumber,
    sum(case when postingDate < $period_start then debitAmount - creditAmount else 0 end) as opening,
    sum(case when postingDate >= $period_start then debitAmount else 0 end) as debits,
    sum(case when postingDate >= $period_start then creditAmount else 0 end) as credits
  from generalLedgerEntries
  where postingDate <= $period_end
  group by accountNumber
)
select m.accountNumber as "Account", a.displayName as "Name", opening as "Opening Balance",
  debits as "Debit", credits as "Credit", opening + debits - credits as "Closing Balance"
from moves m left join accounts a on a.number = m.accountNumber
where opening <> 0 or debits <> 0 or credits <> 0
order by m.accountNumber
