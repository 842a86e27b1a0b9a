"""The endpoints for programs, and who is calling."""
