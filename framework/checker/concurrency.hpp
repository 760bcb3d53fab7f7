#pragma once

#include "checker/result.hpp"
#include "checker/samples.hpp"

namespace ssvm {

/// Tests that the plugins answer on several threads at once as they do on one.
void check_concurrency(const Problem& problem, const Samples& samples, const CheckListener& listener);

}  // namespace ssvm
