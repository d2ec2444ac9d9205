"""The matching engine. It knows nothing of Django."""
