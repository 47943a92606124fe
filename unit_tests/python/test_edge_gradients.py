"""The derivatives of edge vectors."""

import numpy as np
import pytest

import plesio

torch = pytest.importorskip("torch")
from structures import random_batch  # noqa: E402

edges, func = plesio.torch.edges, torch.func
pytestmark = [
    pytest.mark.filterwarnings("ignore:.*torch.jit.*(deprecated|not supported)"),
    pytest.mark.filterwarnings("ignore:There is a performance drop"),
]

CUTOFF, CAPACITY = 2.6, 150
# Each makes the argument from [S, A, A] cells.
FORMS = {
    "each": lambda cells: cells,
    "stacked": lambda cells: cells.flatten(0, 1),
    "shared": lambda cells: cells[0],
    "one": lambda cells: cells[:1],
    "lengths": lambda cells: cells[0].diagonal(),
}


def by_formula(found, positions, cells, batch):
    width, axes = found.vectors.shape[1], cells.shape[-1]
    cells = (cells.diag() if cells.ndim == 1 else cells).reshape(-1, axes, axes)
    steps = torch.einsum(
        "ea,eab->eb", found.shifts[:, :axes].to(cells), cells[batch[found.i] % len(cells)]
    )
    parts = positions[found.j] - positions[found.i], steps
    vectors = sum(torch.nn.functional.pad(part, (0, width - part.shape[1])) for part in parts)
    return vectors * found.mask[:, None]


@pytest.mark.parametrize("capacity", [None, CAPACITY])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("dimensions", "axes"), [(3, 3), (2, 2), (2, 3), (3, 2)])
def test_both_modes_follow_the_formula(device, rng, capacity, form, dimensions, axes):
    given = random_batch(rng, (3, 0, 1, 4), dimensions=dimensions, axes=axes)
    positions, cells, periodic, offsets = given.on(device)
    batch = torch.tensor(given.batch, device=device)
    inputs = positions.requires_grad_(), FORMS[form](cells).clone().requires_grad_()
    tangents = tuple(map(torch.randn_like, inputs))
    for keywords in ({"offsets": offsets}, {"batch": batch.int()}):

        def search(positions, cells, keywords=keywords):
            return edges(positions, CUTOFF, cells, periodic, capacity=capacity, **keywords)

        found = search(*inputs)
        assert found.shifts.any()
        expected = by_formula(found, *inputs, batch)
        weights = torch.randn_like(expected)
        torch.testing.assert_close(
            torch.autograd.grad(found.vectors, inputs, weights.where(found.mask[:, None], np.nan)),
            torch.autograd.grad(expected, inputs, weights),
        )
        vectors, tangent = func.jvp(lambda *given: search(*given).vectors, inputs, tangents)
        assert torch.equal(vectors.view(torch.int64), found.vectors.view(torch.int64))
        torch.testing.assert_close(tangent, by_formula(found, *tangents, batch))


def energy_of(periodic, offsets, capacity):
    def energy(positions, cells):
        vectors = edges(positions, CUTOFF, cells, periodic, offsets, capacity=capacity).vectors
        return (CUTOFF**2 - vectors.square().sum(1)).clamp(min=0).pow(4).sum() / 100

    return energy


@pytest.mark.parametrize("capacity", [None, CAPACITY])
def test_finite_differences(device, rng, capacity):
    positions, cells, *system = random_batch(rng, (2, 3)).on(device)
    inputs = positions.requires_grad_(), cells.requires_grad_()
    energy = energy_of(*system, capacity)

    def gradients(*inputs):
        return torch.autograd.grad(energy(*inputs), inputs, create_graph=True)

    options = {"nondet_tol": 1e-9, "fast_mode": True}
    assert torch.autograd.gradcheck(energy, inputs, check_forward_ad=True, **options)
    assert torch.autograd.gradgradcheck(energy, inputs, check_fwd_over_rev=True, **options)
    assert torch.autograd.gradgradcheck(gradients, inputs, **options)


def test_every_transform_agrees_with_the_backward_pass(device, rng):
    positions, cells, *system = random_batch(rng, (2, 3)).on(device)
    energy = energy_of(*system, CAPACITY)
    gradient = torch.autograd.functional.jacobian(energy, (positions, cells))
    hessian = torch.autograd.functional.hessian(energy, (positions, cells))
    for first in (func.grad, func.jacfwd):
        torch.testing.assert_close(first(energy, (0, 1))(positions, cells), gradient)
        for second in (func.jacrev, func.jacfwd):
            found = second(first(energy, (0, 1)), (0, 1))(positions, cells)
            torch.testing.assert_close(found, hessian)
    each = func.vmap(func.grad(energy), (0, None))(torch.stack([positions / 2, positions]), cells)
    torch.testing.assert_close(each[1], gradient[0])


def test_inputs_of_other_types_and_places_get_gradients(device, rng):
    positions, cells, *system = random_batch(rng, (2, 3), "float16").on(device)
    energy = energy_of(*system, None)
    plain = positions.float().requires_grad_(), cells.float().requires_grad_()
    mixed = positions.requires_grad_(), cells.cpu().double().requires_grad_()
    expected = torch.autograd.grad(energy(*plain), plain)
    with torch.autocast(device, torch.bfloat16):
        found = torch.autograd.grad(energy(*mixed), mixed)
    torch.testing.assert_close(found[0], expected[0].half())
    torch.testing.assert_close(found[1].to(expected[1]), expected[1], rtol=1e-4, atol=1e-4)


def test_the_length_of_an_open_axis_is_ignored(device):
    positions = torch.zeros(1, 3, device=device)

    def total(lengths):
        return edges(positions, 2.5, lengths, [True, False, False]).vectors.square().sum()

    lengths = torch.tensor([2, torch.inf, 0], device=device)
    assert torch.autograd.functional.jacobian(total, lengths).tolist() == [8, 0, 0]
    assert [part.tolist() for part in func.grad_and_value(total)(lengths)] == [[8, 0, 0], 8]


@pytest.mark.parametrize("capacity", [None, 4])
def test_no_atoms(device, capacity):
    inputs = torch.zeros(0, 3, device=device), torch.eye(3, device=device)

    def total(positions, cells):
        return edges(positions, 1.0, cells, capacity=capacity).vectors.sum()

    zeros = tuple(map(torch.zeros_like, inputs))
    torch.testing.assert_close(torch.autograd.functional.jacobian(total, inputs), zeros)
    torch.testing.assert_close(func.grad(total, (0, 1))(*inputs), zeros)


@pytest.mark.parametrize("sort_rows", [False, True])
def test_a_neighbor_list_serves_vectors_made_by_hand(device, sort_rows):
    def total(positions, lengths):
        i, j, shifts = plesio.torch.neighbor_list(positions, 1.5, lengths, sort_rows=sort_rows)
        return (positions[j] - positions[i] + shifts * lengths).square().sum()

    inputs = torch.tensor([[0.0], [3.0]]), torch.tensor([4.0])
    inputs = [values.to(device, torch.float64).requires_grad_() for values in inputs]
    assert total(*inputs) == 2
    assert torch.autograd.gradcheck(total, inputs, check_forward_ad=True)
