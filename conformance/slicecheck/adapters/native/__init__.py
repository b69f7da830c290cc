"""C and C++ kernels in a shared library."""
