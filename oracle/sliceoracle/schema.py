"""The slots of the tables in TensorFlow Lite's schema that we write or read.

The schema's generated module is slow to import and to run.
"""

from enum import IntEnum

VERSION = 3


class ModelSlot(IntEnum):
    VERSION = 0
    OPERATOR_CODES = 1
    SUBGRAPHS = 2
    DESCRIPTION = 3
    BUFFERS = 4
    METADATA = 6
    SIGNATURES = 7


class CodeSlot(IntEnum):
    OLD_CODE = 0  # one byte, and all that old readers know
    CUSTOM_CODE = 1
    VERSION = 2
    CODE = 3


class SubgraphSlot(IntEnum):
    TENSORS = 0
    INPUTS = 1
    OUTPUTS = 2
    OPERATORS = 3
    NAME = 4


class TensorSlot(IntEnum):
    SHAPE = 0
    TYPE = 1
    BUFFER = 2
    NAME = 3
    QUANTIZATION = 4
    IS_VARIABLE = 5
    SPARSITY = 6
    SHAPE_SIGNATURE = 7
    HAS_RANK = 8
    STORED_ELSEWHERE = 10  # TensorFlow Lite's external_buffer, and circle's compression_type


class QuantizationSlot(IntEnum):
    SCALE = 2
    ZERO_POINT = 3
    DETAILS_TYPE = 4
    AXIS = 6


class OperatorSlot(IntEnum):
    CODE_INDEX = 0
    INPUTS = 1
    OUTPUTS = 2
    OPTIONS_TYPE = 3
    OPTIONS = 4
    CUSTOM_OPTIONS = 5
    LARGE_OPTIONS_OFFSET = 9
    LARGE_OPTIONS_SIZE = 10


class BufferSlot(IntEnum):
    DATA = 0
    OFFSET = 1
    SIZE = 2


class MetadataSlot(IntEnum):
    NAME = 0
    BUFFER = 1


class SignatureSlot(IntEnum):
    INPUTS = 0
    OUTPUTS = 1
    KEY = 2
    SUBGRAPH = 4


class TensorMapSlot(IntEnum):
    NAME = 0
    TENSOR = 1
