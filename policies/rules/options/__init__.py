"""Rules about the protect and ignoreChanges options."""
