"""One module per subcommand, with a `command` that parses, calls one function and prints.

What a command returns is its exit status.
"""
