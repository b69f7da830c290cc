"""The pytest front on the runner. The plugin imports it only in a session that has a suite."""
