"""The compiler: from a graph to one form of space, and from that form to each target."""
