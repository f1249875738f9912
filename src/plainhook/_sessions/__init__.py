"""What outlasts one hook: sessions, their queued messages, stored state and background work."""
