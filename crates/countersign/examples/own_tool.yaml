# What the scripted model plays for own_tool.rs when no real model is at hand.
request: What is the freight for three pallets to Foxglove Publishing?
script:
  - calls:
      - lookup_data: {tool: customers, search: Foxglove, select: [displayName, country]}
  - calls:
      - freight_quote: {country: "{{cell.country}}", pallets: 3}
  - say: "[scripted] Freight to {{cell.displayName}} is {{result}}."
