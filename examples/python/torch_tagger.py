"""A network's scores, trained under the structured hinge loss with exact slack rescaling."""

import torch

import ssvm

LABELS, FEATURES, LENGTH, BATCH = 5, 8, 12, 64


def hinge(unary: torch.Tensor, pairs: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """The batch's mean loss. Near these scores it is linear in them, so a linear stand-in has its gradient."""
    values, d_unary, d_pairs = ssvm.hinge(unary.detach(), pairs.detach(), truth, rescaling="slack")
    linear = (unary * torch.from_numpy(d_unary)).sum() + (pairs * torch.from_numpy(d_pairs)).sum()
    return (values.sum() + linear - linear.detach()) / len(values)


def sequences() -> tuple[torch.Tensor, torch.Tensor]:
    """Each label mostly follows the one before it in a cycle, and shows through noise."""
    labels = torch.where(torch.rand(BATCH, LENGTH) < 0.9, 1, 2).cumsum(1) + torch.randint(LABELS, (BATCH, 1))
    return torch.eye(FEATURES)[labels % LABELS] + 0.5 * torch.randn(BATCH, LENGTH, FEATURES), labels % LABELS


torch.manual_seed(0)
network = torch.nn.Sequential(torch.nn.Linear(FEATURES, 32), torch.nn.Tanh(), torch.nn.Linear(32, LABELS))
transitions = torch.zeros(LABELS, LABELS, requires_grad=True)
optimiser = torch.optim.Adam([*network.parameters(), transitions], lr=0.01)
for _ in range(300):
    x, y = sequences()
    optimiser.zero_grad()
    hinge(network(x), transitions, y).backward()
    optimiser.step()

x, y = sequences()
print(f"error {(ssvm.decode(network(x).detach(), transitions.detach()) != y.numpy()).mean():.1%}")
