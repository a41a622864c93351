"""A report, put into the form that its reader wants."""
