"""How much input is too much. Each limit is far above what real studies bring."""

MAX_TEXT_CHARACTERS = 5_000_000
MAX_CLASSES = 1_000
MAX_LABELS = 500  # where a text has several; each needs a fit of its own
MAX_DOMAINS = 50
MAX_COLUMNS = 2_000  # different keys among the rows of a JSON file
MAX_JSON_DEPTH = 32
MAX_ARCHIVE_FILES = 2_000_000
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_PACKING_RATIO = 200  # text packs to about a quarter; applies once 64 MB have been unpacked
