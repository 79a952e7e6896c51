select customerNumber as "Customer", name as "Name", totalSalesAmount as "Sales"
from customerSales
where dateFilter_FilterOnly between $period_start and $period_end and abs(totalSalesAmount) > 0
order by totalSalesAmount desc, customerNumber
