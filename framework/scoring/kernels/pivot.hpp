// Under a wide kernel, such as a Gaussian with a small γ, all rows point nearly the same way in the kernel's space, and
// what tells them apart is thousands of times smaller. A step on one example's dual variables then mostly moves w along
// that common direction, and must be tiny. It is the trouble that uncentred columns give a linear model.
//
// One central row x₀ stands for the direction u = φ(x₀) / ‖φ(x₀)‖. The proximal term can be made stiffer along u, so
// that a move a of the dual moves w by a multiple of a − θ u (u·a), with θ near 1. That is a preconditioner, and the
// optimum stays the same.
#pragma once

#include <optional>

#include "scoring/kernels/kernel.hpp"

namespace ssvm {

struct Pivot {
  std::size_t row;
  double damping;  // θ
};

/// The most central of a sample of the rows, if much of every row's length lies along it.
std::optional<Pivot> find_pivot(const Kernel& kernel, std::span<const RowView> sources, std::span<const RowView> rows,
                                std::span<const std::size_t> own, std::size_t width);

}  // namespace ssvm
