"""What the providers do, as generated tables and the code that reads them."""
