#pragma once

#include <fmt/format.h>

#include "harness/harness.hpp"
#include "host/kernel_plugins.hpp"

namespace ssvm::test {

/// A sum of built-in kernels, with these values for whichever options they have.
inline Kernel built_in_kernel(const std::string& name, double gamma = 1, double coef0 = 1, unsigned degree = 3) {
  static const Registry registry;
  std::vector<PluginRecord> terms;
  for (const std::string& term : kernel_terms_in(name)) {
    terms.push_back({term,
                     "",
                     {{"gamma", fmt::format("{}", gamma)},
                      {"coef0", fmt::format("{}", coef0)},
                      {"degree", std::to_string(degree)}}});
  }
  return open_kernel(registry, terms);
}

}  // namespace ssvm::test
