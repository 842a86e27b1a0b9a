"""Choosing. `Router` stands alone, and `Cascade` puts it among the stages that choose an assistant's tools."""
