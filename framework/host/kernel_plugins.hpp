#pragma once

#include "host/examples.hpp"
#include "scoring/kernels/kernel.hpp"

namespace ssvm {

/// The names of the plugins in a kernel's name, such as "rbf + chi2". There are none in "linear" and "precomputed".
std::vector<std::string> kernel_terms_in(const std::string& name);
/// The reverse.
std::string name_of_sum(const std::vector<PluginRecord>& terms);

/// The sum of these plugins, which the registry must have. It may outlive the registry.
Kernel open_kernel(const Registry& registry, const std::vector<PluginRecord>& terms);

/// The mean of a kernel plugin's own distance over the pairs of different rows, or over a seeded sample of many pairs.
double mean_distance(const Instance& kernel, const Rows& rows);

/// Refuses the first negative value, with its line, if a term of the kernel cannot take one.
void require_signs(const Kernel& kernel, const Examples& examples);

}  // namespace ssvm
