-- The set's amounts are in local currency, whatever its currencyCode says.
-- Its row with no customer number is Business Central's own total.
select agedAsOfDate as "As of", customerNumber as "Customer", name as "Name",
  currentAmount as "Not Due", period1Amount as "1-30 Days", period2Amount as "31-60 Days",
  period3Amount as "Over 60 Days", balanceDue as "Balance"
from agedAccountsReceivables
where length(customerNumber) > 0
  and abs(currentAmount) + abs(period1Amount) + abs(period2Amount) + abs(period3Amount) > 0
order by customerNumber
