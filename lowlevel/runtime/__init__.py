"""A build flows one way: plan, run, commit."""
