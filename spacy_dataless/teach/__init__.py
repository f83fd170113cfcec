"""The page on which a person answers questions, and its server."""
