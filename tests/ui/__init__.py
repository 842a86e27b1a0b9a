"""A package, so that the browser and the apps are shared by these tests and gone before the next ones."""
