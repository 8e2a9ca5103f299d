"""What runs give, how they add up over suites and seeds, and their figures."""
