"""Java's behaviour, where Python's differs. A port gets a copy of the parts that it uses, as its module `java`."""
