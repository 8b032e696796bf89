"""A PyTorch model that works only for some image sizes.

primcheck check 'examples/classifier.py:Classifier(10)' --input 'image=float32[batch,3,height,width]'
"""

import torch
from torch import nn


class Classifier(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, 32, kernel_size=16, stride=16)
        self.positions = nn.Parameter(torch.zeros(196, 32))
        self.head = nn.Linear(32, classes)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        tokens = self.patches(image).flatten(2).transpose(1, 2)
        tokens = tokens + self.positions[: tokens.shape[1]]
        return self.head(tokens.mean(1))
