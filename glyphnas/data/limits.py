"""How much input is accepted. Each limit is checked before the work that it guards."""

MAX_PIXELS = 250_000_000  # above a 200-megapixel phone camera
MAX_WORDS = 20_000  # in one picture; a broadsheet page has about 5,000
MAX_COORDINATE = 10_000_000
MAX_LABEL_BYTES = 2 * 2**30  # one label file; COCO's own training labels take 0.5 GiB
MAX_UNPACKED_BYTES = 64 * 2**30  # one zip
MAX_ZIP_RATIO = 200  # unpacked over packed size, once past ZIP_RATIO_FROM_BYTES
ZIP_RATIO_FROM_BYTES = 256 * 2**20
