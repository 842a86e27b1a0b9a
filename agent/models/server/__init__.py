"""An OpenAI-compatible model server."""
