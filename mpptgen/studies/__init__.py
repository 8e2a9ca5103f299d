"""The experiments of the four papers, on a runner that resumes."""
