"""The encoder and the reranker. Each is loaded once and shared."""
