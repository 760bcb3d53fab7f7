// The best labelling of a chain. The host builds both rescalings, and kernels, on this one argmax.
#include <ssvm/plugin.hpp>
#include <vector>

struct Oracle {
  static constexpr ssvm::About about{.name = "plain-chain", .help = "a plain argmax on chains", .structures = "chain"};

  // Maximise the sum of phi.unary(t, y[t]) and phi.pair(t, y[t], y[t + 1]). A unary entry of -infinity
  // forbids its state. Calls run on several threads at once, so keep buffers local.
  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) {
    // best[t][a] is the highest score of positions t and after, given the state a at t.
    std::vector best(phi.parts, std::vector<double>(phi.states));
    std::vector next(phi.parts, std::vector<int>(phi.states));
    for (std::size_t a = 0; a < phi.states; ++a) best.back()[a] = phi.unary(phi.parts - 1, a);
    for (std::size_t t = phi.parts - 1; t-- > 0;) {
      for (std::size_t a = 0; a < phi.states; ++a) {
        double onward = ssvm::forbidden;
        for (std::size_t b = 0; b < phi.states; ++b) {
          if (phi.pair(t, a, b) + best[t + 1][b] <= onward) continue;
          onward = phi.pair(t, a, b) + best[t + 1][b];
          next[t][a] = static_cast<int>(b);
        }
        best[t][a] = phi.unary(t, a) + onward;
      }
    }
    y[0] = static_cast<int>(std::ranges::max_element(best[0]) - best[0].begin());
    for (std::size_t t = 1; t < phi.parts; ++t) y[t] = next[t - 1][y[t - 1]];
  }
};

SSVM_EXPORT(ssvm::oracle<Oracle>())
