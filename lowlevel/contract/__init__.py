"""Every rule, as a pure function from facts to a decision. The store gathers the facts; nothing here does any I/O.

In the order of docs/contract.md: `transactions`, `baselines`, `changes`, `inputs`, `writes`, `consumers`, `tables`
and `jobs`. The other modules hold the vocabulary.
"""
