why: The calls that TensorFlow's converter writes as they are, for an input of fixed shape. A runtime that only loads
  converted models needs these first.
edition: latest
include:
  - with: converter-writes
    class: valid
