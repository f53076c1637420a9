SELECT * FROM read_csv('./data/products.csv', types = {price: 'DECIMAL(9, 2)'})
