request: Give me an Excel file of the items with fewer than 15 in stock, without services
script:
  - calls:
      - query_data:
          sql: select number, displayName, inventory from items where type = 'Inventory' and inventory < 15
          download: xlsx
  - say: The file has them all.
expect:
  files:
    - name: "*.xlsx"
      holds: select displayName from items where type <> 'Service' and inventory < 15
      lacks: select displayName from items where type = 'Service'
