"""What is the right answer? Operator rules, a .tflite writer, and the interpreter as witness.

This package serves `slicecheck` and has no public names of its own.
"""
