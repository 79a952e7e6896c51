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
select sum(amount) over w, count(dueDate) over w, min(dueDate) over w, max(item) over w, round(avg(unitPrice) filter (where quantity > 3) over w, 8) from lines window w as (partition by discountPercent, dueDate > '2026-06-01') order by n;
select count(*) over (partition by dueDate), sum(quantity) over (partition by n), max(amount) over () from lines order by n;
select ntile(7) over w, ntile(1) over w, ntile(1000) over w, rank() over w, sum(amount) over w from lines window w as (partition by item order by amount desc, n) order by n;
select first_value(dueDate) over w, last_value(dueDate) over w, nth_value(n, 2) over w, lag(n) over w, sum(n) over w from lines window w as (partition by item order by n desc rows between unbounded preceding and unbounded following) order by n;
select last_value(n) over (order by n rows between unbounded preceding and unbounded following), last_value(n) over (order by n desc rows between unbounded preceding and unbounded following) from lines order by n;
select sum(amount) over (), ntile(2) over (order by n) from lines where n < 0;
select item, n from (select item, n, ntile(10) over (partition by item order by n) tile from lines) x where tile = 10 and item > 'B' order by n;
select count(*), sum(amount) from lines where quantity <> 0 and 10.0 / quantity > 2 and lower(item) like '%a%';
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
select translate(item, 'Desk ', 'dE'), regexp_replace(item, '[aeiou]', '*'), regexp_replace(item, '[A-E]', '<\&>', 'gi'), regexp_replace(item, '^(\w+) (\w+)$', '\2\\\1 $1'), regexp_replace(item, 'x*', '-', 'g') from lines order by n;
select item ~ '^D', item ~* '^d.*k$', item !~ '\s', item !~* 'ø|E', item ~ '\mlamp\M', item ~ '[[:digit:]]{2}', regexp_like(item, 'DESK', 'i') from lines order by n;
select substring(item from '[a-z]+'), substring(item from '(\d+)%'), substring(item, 'e(x)?'), substring('INV-' || n from '\d+$')::int from lines order by n;

-- Numbers as text.
select to_char(unitPrice, '999,999.99'), to_char(unitPrice, 'FM999,999,990.00'), to_char(-unitPrice, '99G999D9'), to_char(amount, 'FM9,999,999,999,999,999.99'), to_char(n, '0000'), to_char(n, 'FM000') from lines order by n;
select x, to_char(x, '999'), to_char(x, '9,999.99'), to_char(x, 'FM999.99'), to_char(x, '990.0'), to_char(x, 'FM9990.099'), to_char(x, '0,000'), to_char(x, 'FM999.00'), to_char(x, 'FM999') from (values (0), (0.5), (-0.5), (-0.001), (12), (-485.255), (999.999), (123456)) v(x) order by 1;
select x, to_char(x, 'S999.9'), to_char(x, '999.9S'), to_char(x, '999.9MI'), to_char(x, 'FM999MI'), to_char(x, 'MI999'), to_char(x, '999.99PR'), to_char(x, 'FM990.00PR'), to_char(x, 'FM990.0%'), to_char(x, '$9,990.00'), to_char(x, 'FM$9,990.00'), to_char(x, '990" days"') from (values (0), (0.5), (12), (-48.25)) v(x) order by 1;

-- Percentiles. PostgreSQL interpolates in floats, so its result is rounded.
select item, round((percentile_cont(0.5) within group (order by unitPrice))::numeric, 7), round((percentile_cont(0.9) within group (order by quantity desc))::numeric, 7) from lines group by 1 order by 1;
select status, percentile_disc(0.25) within group (order by amount), percentile_disc(0.5) within group (order by dueDate desc), percentile_disc(1) within group (order by item), percentile_disc(0) within group (order by n) filter (where taxable) from lines group by 1 order by 1;
select percentile_disc(0.5) within group (order by x) from (select amount x from lines union all select rate from lines) u;
select percentile_cont(0.5) within group (order by n) from lines where n < 0;

-- Series.
select * from generate_series(1, 5) a, generate_series(10, 1, -4) as b(x), generate_series(0.5, 1, 0.25) order by 1, 2, 3;
select count(*) from generate_series(3, 1);
select d from generate_series(date '2027-01-31', date '2027-06-30', interval '1 month') d order by 1;
select m::date, count(n), sum(amount) from generate_series(date_trunc('year', current_date) - interval '1 year', current_date, '1 month') m left join lines on date_trunc('month', dueDate) = m group by 1 order by 1;
select extract(hour from t) from generate_series(timestamp '2027-01-01', timestamp '2027-01-02', interval '7 hours') g(t) order by t;

-- Subqueries in groups and for each row.
select status, sum(case when n in (select quantity from lines) then amount else 0 end), sum(case when n in (select discountPercent from lines) then amount else 0 end) from lines group by 1 order by 1;
select case when n in (select quantity from lines where quantity > 4) then 'in' else 'out' end, sum(amount) from lines group by 1 order by 1;
select case when exists (select 1 from lines b where b.quantity = a.n) then 'in' else 'out' end as side, count(*) from lines a group by side order by 1;
select count(*) filter (where exists (select 1 from lines b where b.quantity = a.n)), count(*) filter (where not exists (select 1 from lines b where b.discountPercent = a.n)), sum(amount) filter (where n not in (select quantity from lines)) from lines a;
select quantity, case when quantity in (select discountPercent from lines) then sum(amount) end from lines group by quantity order by 1;
select item, sum((select max(b.amount) from lines b where b.quantity = a.n)) from lines a group by 1 order by 1;
select n, count(*) filter (where n in (select quantity from lines)) over (order by n) from lines order by n in (select discountPercent from lines), n;
select n, (select b.amount from lines b where b.item = a.item order by b.dueDate desc nulls last, b.n limit 1), (select b.taxable from lines b where b.quantity = a.n order by n limit 1 offset 1) from lines a order by n;
select n from lines a where n = (select n from lines b where b.item = a.item order by amount desc nulls last limit 1) order by n;
select n from lines a where dueDate = (select max(dueDate) from lines b where b.item = a.item) order by n;
select n, (select b.rate from lines b where b.item = a.item and b.dueDate <= a.dueDate order by b.dueDate desc, b.n limit 1) from lines a order by n;
select n, (select sum(b.amount) from lines b where b.n <= a.n), (select count(*) from lines b where b.dueDate between a.dueDate - 3 and a.dueDate and lower(b.item) = lower(a.item)) from lines a order by n;
select n from lines a where taxable and n - 1 = (select max(b.n) from lines b where b.status = a.status and b.n < a.n) order by n;
select n from lines a where n in (select n from lines b where b.item = a.item order by amount, n limit 2) order by n;
select a.n, x.n, x.amount from lines a cross join lateral (select n, amount from lines b where b.quantity = a.n order by dueDate desc, n limit 2) x order by 1, 2;
select a.n, x.* from lines a left join lateral (select b.n, b.unitPrice * 2 as twice from lines b where b.item = a.item and b.n < a.n order by b.n desc limit 1) x on true order by 1;
select a.n, x.total, x.many from lines a, lateral (select sum(amount) total, count(*) many from lines b where b.quantity = a.n) x order by 1;
select n from lines order by amount, n offset 2 rows fetch first 3 rows only;
select n from lines order by n desc fetch next row only;
select count(*) from lines a join lines b on b.n in (select quantity from lines) and b.item = a.item;
