"""Facts, and the decision procedures behind them."""
