"""Worker processes and their pool. They know nothing of cases."""
