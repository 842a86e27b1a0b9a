"""What every layer may use: errors, phrases in two languages, a queue, a status and users."""
