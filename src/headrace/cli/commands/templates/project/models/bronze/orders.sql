SELECT * FROM read_csv('./data/orders.csv')
