"""The builder: from examples, or from the hits of a search or a discovery, to the columns of a motif."""
