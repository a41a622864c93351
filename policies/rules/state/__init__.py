"""Rules about what is deployed."""
