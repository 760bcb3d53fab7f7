// The best labelling of a chain, by trying them all. Replace the search with your own: the host builds
// both rescalings, and kernels, on this one argmax.
#include <ssvm/plugin.hpp>
#include <vector>

struct Oracle {
  static constexpr ssvm::About about{.name = "@NAME@", .help = "a search on chains", .structures = "chain"};

  // An output scores the sum of phi.unary(t, y[t]) and phi.pair(t, y[t], y[t + 1]), which is phi.score(y).
  // A unary entry of -infinity forbids its state. Calls run on several threads, so keep buffers local.
  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) {
    if (std::pow(phi.states, phi.parts) > 1e7) throw std::runtime_error("the chain is too long to try every labelling");
    std::vector<int> candidate(phi.parts, 0);
    double best = ssvm::forbidden;
    for (std::size_t t = 0; t < phi.parts;) {
      if (phi.score(candidate) > best) {
        best = phi.score(candidate);
        std::ranges::copy(candidate, y.begin());
      }
      for (t = 0; t < phi.parts && ++candidate[t] == static_cast<int>(phi.states); ++t) candidate[t] = 0;
    }
  }
};

SSVM_EXPORT(ssvm::oracle<Oracle>())
