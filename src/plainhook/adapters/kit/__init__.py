"""What an adapter for an agent framework is built from."""
