"""Wikipedia as a source of articles: downloading its dumps, and reading them."""
