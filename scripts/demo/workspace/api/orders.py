FREE_SHIPPING_FROM = 3000
SHIPPING = 450


def order_total(lines, discount_percent=0):
    subtotal = sum(line.cents * line.quantity for line in lines)
    shipping = 0 if subtotal >= FREE_SHIPPING_FROM else SHIPPING
    return (subtotal + shipping) * (100 - discount_percent) // 100


def can_cancel(order):
    return order.state in ("placed", "paid")
