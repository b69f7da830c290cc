"""Bounds on what is read or built. Each is far above real use, and is checked before allocating."""

YAML_BYTES = 16 << 20
JSON_BYTES = 512 << 20  # goldens and results
SERIAL_LOG_BYTES = 256 << 20
YAML_DEPTH = 32
YAML_NODES = 2_000_000  # in one file, with every alias expanded
MATRIX_CASES = 20_000  # from one entry
FILE_CASES = 200_000
RANK = 16
INDEX_ENTRIES = 64
OUTPUTS = 4096
TENSOR_BYTES = 128 << 20
STRING_ELEMENTS = 1 << 20
REPLY_BYTES = 512 << 20
NAME_LENGTH = 120
LOG_BYTES = 8000  # kept per case: the start and the end of what was printed
CASE_SECONDS = 30.0  # unless --timeout says otherwise
START_SECONDS = 300.0  # importing a runtime or connecting to a device may take far longer than a case
TIMEOUTS = 20  # after which a run stops, unless --max-timeouts says otherwise
