"""Kim's network in plain PyTorch, with batches padded to their longest text. Prints its seconds."""

import sys
import time

import numpy as np
import torch
from torch import nn

saved = np.load(sys.argv[1])
inputs, truth = torch.from_numpy(saved["inputs"]).long(), torch.from_numpy(saved["truth"]).long()
started = time.perf_counter()
vectors = nn.Embedding(int(inputs.max()) + 1, 64, padding_idx=0)
filters = nn.ModuleList(nn.Conv1d(64, 100, width, padding=width - 1) for width in (2, 3, 5))
output = nn.Sequential(nn.Dropout(0.5), nn.Linear(300, 2))
optimiser = torch.optim.Adam(nn.ModuleList([vectors, filters, output]).parameters(), lr=0.002)
for _ in range(int(sys.argv[2])):
    for rows in torch.randperm(len(truth)).split(64):
        batch = inputs[rows]
        embedded = vectors(batch[:, : batch.count_nonzero(1).max()]).transpose(1, 2)
        pooled = torch.cat([each(embedded).relu().max(2).values for each in filters], 1)
        optimiser.zero_grad()
        nn.functional.cross_entropy(output(pooled), truth[rows]).backward()
        optimiser.step()
print(time.perf_counter() - started)
