"""Switchboard sends each message to the right tool, and shows why."""
