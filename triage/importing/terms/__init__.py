"""A listing's Korean prose as rules. `product.read_product` is the way in."""
