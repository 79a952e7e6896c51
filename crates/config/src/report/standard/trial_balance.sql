-- The opening balance is worked back from the closing one. The balance on the day before the period
-- would lack the entries that closed the year on that day.
with moves as (
  select number, display, totalDebit::numeric as debits, totalCredit::numeric as credits,
    balanceAtDateDebit::numeric - balanceAtDateCredit::numeric as closing
  from trialBalances
  where dateFilter between $period_start and $period_end
)
select number as "Account", display as "Name", round(closing - debits + credits, 2) as "Opening Balance",
  round(debits, 2) as "Debit", round(credits, 2) as "Credit", round(closing, 2) as "Closing Balance"
from moves
where closing <> 0 or debits <> 0 or credits <> 0
order by number
