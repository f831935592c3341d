"""Weights rounded to four bits each. src/models/nibbles.ts expands them to bytes again.

A matrix is laid out in rows of WIDTH values, and a group of rows shares a peak for each column. WIDTH is a multiple of
every matrix's own width, so a peak never spans two of its outputs.
"""

from typing import NamedTuple

import torch
from torch import Tensor

WIDTH = 3072
# Quantiles of a normal distribution, in hundredths of a peak.
LEVELS = torch.tensor([-100, -72, -54, -41, -30, -21, -12, -4, 4, 12, 21, 30, 41, 54, 72, 100])
# For each peak, the byte that each code stands for.
VALUES = (torch.arange(128)[:, None] * LEVELS + 50) // 100
DAMPING = 0.01
BLOCK = 128


class Packed(NamedTuple):
    """For each group its peaks, and then its codes in pairs, the first in the high half of a byte."""

    data: bytes
    # What each output's bytes are multiplied by, and the weights that result.
    scales: Tensor
    weight: Tensor


def pack(weight: Tensor, inputs: Tensor, group: int) -> Packed:
    """Rounds one input's weights at a time, and lets the inputs that go with it make up the error (GPTQ).

    Plain rounding ruins MPNet: a few of its inputs are so loud that their errors drown the rest.
    """
    scales = weight.abs().amax(0) / 127
    peaks = (weight / scales).abs().reshape(-1, group, WIDTH).amax(1, keepdim=True).round().long()
    peak_of = peaks.expand(-1, group, -1).reshape(weight.shape)

    moments = inputs.T @ inputs
    order = moments.diag().argsort(descending=True)
    moments = moments[order][:, order] + DAMPING * moments.diag().mean() * torch.eye(len(order))
    spread = torch.linalg.cholesky(torch.cholesky_inverse(torch.linalg.cholesky(moments)), upper=True)
    rest, codes = (weight / scales)[order], torch.zeros_like(peak_of)
    for start in range(0, len(order), BLOCK):
        end, errors = start + BLOCK, []
        for place in range(start, end):
            choices = VALUES[peak_of[order[place]]]
            codes[order[place]] = code = (rest[place, :, None] - choices).abs().argmin(1)
            errors.append((rest[place] - choices.gather(1, code[:, None])[:, 0]) / spread[place, place])
            rest[place:end] -= spread[place, place:end, None] * errors[-1]
        rest[end:] -= spread[start:end, end:].T @ torch.stack(errors)

    pairs = codes.reshape(len(peaks), -1, 2)
    data = torch.cat([peaks.flatten(1), pairs[..., 0] * 16 + pairs[..., 1]], dim=1).to(torch.uint8)
    return Packed(data.numpy().tobytes(), scales, VALUES[peak_of, codes] * scales)
