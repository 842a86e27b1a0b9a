"""What running a turn needs: threads, limits, progress, chains and tracing."""
