/*
checks:
  unique: [[order_id]]
  notNull: [day, amount]
  conditions: ["quantity > 0"]
tests:
- name: an order counts once, and only if it is paid
  given:
    bronze.orders:
    - {order_id: 1, day: 2030-01-01, product: nut, quantity: 3, status: PAID}
    - {order_id: 1, day: 2030-01-01, product: nut, quantity: 3, status: paid}
    - {order_id: 2, day: 2030-01-01, product: nut, quantity: 9, status: cancelled}
    bronze.products:
    - {product: nut, price: 0.5}
  expect:
  - {order_id: 1, amount: 1.5}
*/
SELECT DISTINCT order_id, day, product, quantity, quantity * price AS amount
FROM bronze.orders
LEFT JOIN bronze.products USING (product)
WHERE lower(status) = 'paid'
