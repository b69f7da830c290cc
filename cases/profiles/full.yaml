why: Every case. As with any profile, a skip fails the run.
edition: latest
