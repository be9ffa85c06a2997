"""What is known about values across a whole tree: what they may be, and what is asked of them."""
