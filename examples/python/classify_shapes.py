"""Trains a PointNet++ of PyTorch Geometric's layers to tell spheres, cubes and tori apart.

Plesio takes the place of torch_cluster. Needs torch_geometric, and uses a GPU if there is one.
"""

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import MLP, PointNetConv, global_max_pool

import plesio
from plesio.torch.cluster import fps, radius


def draw_shape(label: int) -> Data:
    """Some points on its surface, turned at random."""
    points = torch.randn(int(torch.randint(100, 200, ())), 3)
    if label == 2:
        ring = torch.nn.functional.normalize(points * torch.tensor([1, 1, 0]))
        across = 2 * torch.pi * torch.rand(len(points), 1)
        points = ring * (0.7 + 0.3 * across.cos()) + torch.tensor([0, 0, 0.3]) * across.sin()
    else:
        points /= (
            points.norm(dim=1, keepdim=True) if label == 0 else 1.3 * points.abs().amax(1, True)
        )
    return Data(pos=points @ torch.linalg.qr(torch.randn(3, 3)).Q, y=label)


def draw_batches(count: int, size: int) -> DataLoader:
    return DataLoader([draw_shape(number % 3) for number in range(count * size)], size)


class Abstraction(torch.nn.Module):
    """Keeps a quarter of the points, each with features from a ball around it."""

    def __init__(self, reach: float, widths: list[int]) -> None:
        super().__init__()
        self.reach = reach
        self.convolution = PointNetConv(MLP(widths), add_self_loops=False)

    def forward(
        self, x: Tensor | None, pos: Tensor, batch: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        kept = fps(pos, batch, ratio=0.25)
        edges = radius(pos, pos[kept], self.reach, batch, batch[kept]).flip(0)
        return self.convolution((x, None), (pos, pos[kept]), edges), pos[kept], batch[kept]


class Classifier(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = Abstraction(0.5, [3, 16, 16])
        self.coarse = Abstraction(1.2, [16 + 3, 32, 32])
        self.head = MLP([32 + 1, 32, 3])

    def forward(self, pos: Tensor, batch: Tensor) -> Tensor:
        x, pos, batch = self.coarse(*self.fine(None, pos, batch))
        pooled = global_max_pool(torch.cat([x, pos.norm(dim=1, keepdim=True)], 1), batch)
        scores: Tensor = self.head(pooled)
        return scores


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if plesio.has_cuda and torch.cuda.is_available() else "cpu"
    model = Classifier().to(device)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 12)
    for epoch in range(12):
        for data in draw_batches(12, 32):
            data.to(device)
            loss = torch.nn.functional.cross_entropy(model(data.pos, data.batch), data.y)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        schedule.step()
        print(f"epoch {epoch}: loss {loss.item():.3f}")

    unseen = next(iter(draw_batches(1, 192))).to(device)
    guesses = model.eval()(unseen.pos, unseen.batch).argmax(1)
    print(f"accuracy on unseen shapes: {(guesses == unseen.y).float().mean():.0%}")


if __name__ == "__main__":
    main()
