"""The words of the guards' findings. Nothing here decides whether a finding is reported, or whether it blocks."""
