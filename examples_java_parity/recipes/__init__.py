"""One module for each recipe. A Java original has the same name under java/recipes."""
