"""The vectors on which recall.py measures. Each function returns `count` or fewer rows."""

import gzip
import re
from pathlib import Path

import torch

DIMENSIONS = 128


def mixed(latent: torch.Tensor) -> torch.Tensor:
    mixing = torch.randn(latent.shape[1], DIMENSIONS, device=latent.device) / 4
    return latent @ mixing + 0.1 * torch.randn(len(latent), DIMENSIONS, device=latent.device)


def clustered(count: int, device: torch.device) -> torch.Tensor:
    """As in the suite: 1,000 clusters in 16 dimensions, mixed into many, plus a little noise."""
    centers = torch.randn(1000, 16, device=device)
    chosen = centers[torch.randint(len(centers), (count,), device=device)]
    return mixed(chosen + 0.5 * torch.randn_like(chosen))


def unclustered(count: int, device: torch.device) -> torch.Tensor:
    """The same from one normal distribution, so that every list has neighbors on all sides."""
    return mixed(torch.randn(count, 16, device=device))


def sentences_of(dictionary: Path) -> list[str]:
    """The distinct sentences of five words or more in a dictd file, less what is in brackets."""
    with gzip.open(dictionary, "rt", encoding="latin-1") as file:
        text = re.sub(r"\[[^][]*\]|\\[^\\\n]*\\|[{}]", "", file.read())
    pieces = (piece.split() for piece in re.split(r"(?<=[.?!])\s|\n\s*\n", text))
    return list(dict.fromkeys(" ".join(words) for words in pieces if len(words) >= 5))


def embedded(count: int, device: torch.device, dictionary: Path, model: str) -> torch.Tensor:
    """Sentences in random order, as unit vectors."""
    from sentence_transformers import SentenceTransformer

    sentences = sentences_of(dictionary)
    chosen = [sentences[i] for i in torch.randperm(len(sentences))[:count].tolist()]
    encoder = SentenceTransformer(model, device=str(device))
    vectors = encoder.encode(chosen, batch_size=2048, convert_to_tensor=True)
    return torch.nn.functional.normalize(torch.as_tensor(vectors).float())
