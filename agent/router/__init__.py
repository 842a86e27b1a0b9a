"""The stages that choose a tool, and the guard that every decision passes."""
