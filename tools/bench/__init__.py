"""`make bench`: what the pack costs, beside a server that does nothing. Linux only, as it reads /proc."""
