"""From a reply to a result, and from results to a verdict."""
