"""datasketch's candidate pairs among tokenised texts. Prints its seconds and the pairs, as JSON."""

import json
import sys
import time
from pathlib import Path

from datasketch import MinHash, MinHashLSH

texts = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
started = time.perf_counter()
shingles = ([b"%d %d %d" % run for run in zip(t, t[1:], t[2:], strict=False)] for t in texts)
index, pairs = MinHashLSH(num_perm=64, params=(16, 4)), []
for row, sketch in enumerate(MinHash.generator(shingles, num_perm=64)):
    pairs += [(earlier, row) for earlier in index.query(sketch)]
    index.insert(row, sketch)
print(json.dumps({"seconds": time.perf_counter() - started, "pairs": pairs}))
