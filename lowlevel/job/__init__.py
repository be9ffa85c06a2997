"""What a running transform holds: its inputs, outputs and context, and the staging behind them."""
