"""What goes with a resource: the graph, what holds what, and delete-first chains."""
