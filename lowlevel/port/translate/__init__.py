"""Translates the Java language. `grammar` lists the modules that hold a rule for some kind of syntax."""
