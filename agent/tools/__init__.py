"""The list of tools. The router, the graph, the diagram and the panel are all built from it."""
