source: sqlite:shop.sqlite
destination: ${DESTINATION}
tables:
  orders: {cursor: modified_at}
  events: {strategy: append, cursor: id}
  products: {strategy: replace}
  prices: {strategy: scd2}
  movements: {cursor: modified_at, chunk: 3}
  customers: {source: inbox, key: id, version: seq, delete_when: "op = 'd'"}
  clicks: {source: inbox, strategy: append}
