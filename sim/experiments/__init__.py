"""Many runs, and the statistics behind them."""
