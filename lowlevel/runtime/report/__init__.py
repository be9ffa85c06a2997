"""`lowlevel report`: `survey` gathers the facts, and `page` wraps them in the scripts that draw them."""
