"""Plan, validate, apply and check, and run, which joins them."""
