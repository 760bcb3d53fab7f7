#pragma once

#include "checker/result.hpp"
#include "host/problem.hpp"
#include "scoring/kernels/kernel.hpp"

namespace ssvm {

/// Tests three plugins against the contract, on some of the examples under seeded random weights.
void check_plugins(const Problem& problem, std::uint64_t seed, const CheckListener& listener);

/// Tests each plugin of a kernel on some of the rows, even if it is declared to be positive semi-definite.
void check_kernel(const Kernel& kernel, const Rows& rows, std::uint64_t seed, const CheckListener& listener);

}  // namespace ssvm
