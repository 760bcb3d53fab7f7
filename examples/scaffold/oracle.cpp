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
    do {
      if (phi.score(candidate) > best) {
        best = phi.score(candidate);
        std::ranges::copy(candidate, y.begin());
      }
    } while (advance(candidate, phi.states));
  }

  /// Counts on like an odometer. Returns false after the last labelling.
  static bool advance(std::vector<int>& candidate, std::size_t states) {
    for (int& state : candidate) {
      if (++state < static_cast<int>(states)) return true;
      state = 0;
    }
    return false;
  }
};

SSVM_EXPORT(ssvm::oracle<Oracle>())
