"""Pure functions: from the prior state and the program to what is lost, and why."""
