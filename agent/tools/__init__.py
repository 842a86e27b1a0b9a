"""One module or package for each tool. `registry` lists them, and `base` says what a tool is."""
