"""The command line: arguments and printing. No other package changes process-wide settings."""
