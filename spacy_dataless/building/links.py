"""Linking a language's words to English terms, by the nearness of their embeddings."""
