SELECT day, count(*) AS orders, sum(amount) AS revenue
FROM silver.orders
GROUP BY day
