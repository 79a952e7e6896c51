-- Sums and products, to the last digit.
select sum(amount), min(amount), max(rate), count(amount), sum(quantity) from lines;
select status, sum(amount), sum(amount * rate) from lines group by status order by status;
select item, sum(quantity * unitPrice * (1 - discountPercent / 100)) from lines group by 1 order by 1;
select amount * rate, amount * rate * rate, amount + rate, rate - amount, -amount from lines order by n;
select amount % unitPrice, mod(quantity, 3), abs(amount), sign(amount) from lines order by n;

-- Rounding. PostgreSQL stops a quotient at about 16 digits, so a large one is widened first.
select round(unitPrice * 1.05, 2), round(amount * rate, 2), round(amount, -3) from lines order by n;
select floor(amount), ceil(amount), trunc(amount, 1), unitPrice::int, rate::numeric(9, 4) from lines order by n;
select round(amount::numeric(60, 40) / rate, 2), round(unitPrice / nullif(quantity, 0), 8) from lines order by n;
select item, round(avg(unitPrice), 10), round(avg(quantity), 10) from lines group by 1 order by 1;
select status, round(100 * sum(unitPrice * discountPercent) / sum(unitPrice), 10) from lines group by 1 order by 1;
select round(sum(amount::numeric(60, 40) / rate), 5) from lines;

-- Choices and NULL.
select coalesce(amount, 0), nullif(discountPercent, 0), greatest(quantity, unitPrice), least(rate, 1) from lines order by n;
select sum(case when taxable then amount when quantity > 5 then quantity else 0.5 end) from lines;
select item, sum(amount) filter (where taxable), count(distinct status), bool_or(taxable) from lines group by 1 order by 1;
select count(distinct discountPercent), sum(amount), sum(quantity) from lines;

-- Grouping.
select item, status, sum(amount), grouping(status) from lines group by rollup (item, status) order by 1, 2, 4, 3;
select discountPercent, count(*) from lines group by discountPercent having sum(amount) > 0 order by sum(amount) desc limit 7 offset 2;
select distinct status, taxable from lines order by 1, 2;
select distinct on (item) item, amount from lines order by item, amount desc nulls last;
select status, string_agg(n::text, ',' order by n) from lines group by 1 order by 1;

-- Windows.
select sum(amount) over (partition by item order by n), sum(quantity) over (order by dueDate) from lines order by n;
select sum(amount) over w, round(avg(unitPrice) over w, 8), max(amount) over w from lines window w as (order by n rows between 2 preceding and 1 following) order by n;
select sum(amount) over (order by dueDate range between interval '7 days' preceding and current row) from lines order by n;
select rank() over (order by discountPercent), ntile(4) over (order by n), amount - lag(amount, 1, 0) over (order by n), row_number() over (order by n) * 1.5 from lines order by n;
select item, round(100 * sum(unitPrice) / sum(sum(unitPrice)) over (), 8) from lines group by item order by item;
select n from (select n, row_number() over (partition by item order by amount desc, n) r from lines) x where r <= 2 order by n;

-- Joins, subqueries and set operations.
select a.item, sum(a.amount - b.amount) from lines a join lines b on a.quantity = b.discountPercent group by 1 order by 1;
select count(*), sum(b.amount) from lines a left join lines b on a.n = b.n + 1 and b.unitPrice > a.unitPrice;
select count(*), count(a.n), count(b.n) from (select * from lines where taxable) a full join (select * from lines where quantity > 9) b on a.n = b.n;
select count(*) from lines a join lines b on b.dueDate between a.dueDate - 3 and a.dueDate + 3;
select n from lines a where unitPrice > (select avg(unitPrice) from lines b where b.item = a.item) order by n;
select (select sum(amount) from lines b where b.quantity = a.n), (select count(*) from lines b where b.quantity = a.n) from lines a order by n;
select n from lines a where not exists (select 1 from lines b where b.quantity = a.n and b.amount > a.amount) order by n;
select n from lines where n in (select discountPercent from lines) order by n;
select count(*) from lines where n not in (select quantity from lines);
select sum(x) from (select amount x from lines union all select quantity from lines union all select 0.001) u;
select quantity from lines except select discountPercent from lines order by 1;
select label, sum(amount * factor) from lines join (values ('Open', 'a', 1), ('Paid', 'b', 0.25)) v(code, label, factor) on status = code group by 1 order by 1;
with recursive loan(month, owed) as (select 0, 1000.00 union all select month + 1, round(owed * 1.0075, 2) - 50 from loan where month < 24) select * from loan order by 1;

-- Dates.
select current_date - dueDate, dueDate + quantity::int, dueDate - interval '1 month', dueDate + quantity * interval '1 week' from lines order by n;
select date_trunc('week', dueDate), date_trunc('quarter', dueDate), date_trunc('year', modifiedAt)::date, date_trunc('hour', modifiedAt) < modifiedAt from lines order by n;
select extract(year from dueDate), extract(quarter from dueDate), extract(week from dueDate), extract(dow from dueDate), date_part('doy', dueDate), extract(epoch from modifiedAt) from lines order by n;
select extract(day from current_date - modifiedAt), date(modifiedAt), to_char(modifiedAt, 'Dy DD MON YYYY HH24:MI:SS, IYYY-IW') from lines order by n;
select to_char(dueDate, 'YYYY-MM'), sum(amount) from lines group by to_char(dueDate, 'YYYY-MM') order by 1;
select case when current_date - dueDate <= 0 then 'current' when current_date - dueDate <= 30 then '1-30' else 'older' end as age, sum(amount) from lines where status = 'Open' group by age order by age;

-- Text.
select item || '-' || quantity, concat(item, n), concat_ws('/', item, status), length(item) + 1, trim(item), left(item, 2), substring(item from 2 for 3), position('e' in item) from lines order by n;
select lpad(n::text, 6, '0'), rpad(item, 5), replace(item, 'e', 'ee'), split_part(item, ' ', 2), repeat('ab', quantity::int), upper(status) from lines order by n;
