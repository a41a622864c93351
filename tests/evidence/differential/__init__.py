"""Random programs and edits, run on the real engine, whose own steps say what is lost."""
