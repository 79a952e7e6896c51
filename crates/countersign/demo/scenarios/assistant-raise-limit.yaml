request: Raise Copperfield's credit limit by 20%
script:
  - calls:
      - query_data:
          sql: >-
            select number, creditLimit * 1.2 as raised from customers
            where displayName ilike '%copperfield%'
  - calls:
      - modify_record: {tool: customers, key: "{{cell.number}}", values: {creditLimit: "{{cell.raised}}"}}
  - say: "{{result}}"
people:
  - decision: approve
expect:
  changes: [customers]
  books:
    - sql: select number, creditLimit from customers
      same_as: >-
        select number, creditLimit + case when number = 'C10020' then creditLimit / 5 else 0 end
        from customers
