// Viterbi over pairs of labels: best(t, b, a) is the best prefix that has b at position t, and a before it.
#include "../features/second_order.hpp"

#include <memory>
#include <ssvm/plugin.hpp>

#include "max_plus.hpp"

namespace {

class PairTrellis {
 public:
  void argmax(const ssvm::Query& phi, ssvm::Output y) {
    states_ = phi.states;
    if (phi.parts == 1) {
      y[0] = place_of_best({phi.unary.row(0), states_});
      return;
    }
    best_.resize(phi.parts * states_ * states_);
    sources_.resize(states_);
    highest_.resize(states_);
    reached_.resize(ssvm::padded(states_) + SSVM_LANES);
    for (std::size_t a = 0; a < states_; ++a) {
      for (std::size_t b = 0; b < states_; ++b) best(1, b)[a] = phi.unary(0, a) + phi.pair(0, a, b) + phi.unary(1, b);
    }
    const double spread = phi.parts > 2 ? spread_of_weights(phi) : 0;
    for (std::size_t t = 1; t + 1 < phi.parts; ++t) advance(phi, t, spread);
    trace(phi, y);
  }

 private:
  std::span<double> best(std::size_t t, std::size_t b) { return {&best_[(t * states_ + b) * states_], states_}; }

  static std::int32_t place_of_best(std::span<const double> values) {
    return static_cast<std::int32_t>(std::ranges::max_element(values) - values.begin());
  }

  /// Row a has the weights of the triples that start with a and b.
  ssvm::Table triples_through(const ssvm::Query& phi, std::size_t b) const {
    return ssvm_table{phi.theta.constant.row(second_order::row_of(0, b, states_)), phi.theta.constant.stride};
  }

  double spread_of_weights(const ssvm::Query& phi) const {
    return max_plus::spread({phi.theta.constant.data, second_order::rows(states_) * phi.theta.constant.stride});
  }

  /// A prefix that trails another with the same last label by more than the spread cannot catch up with it. With other
  /// last labels, a pair and two triples can differ; and a scheme of tags may forbid a pair.
  void advance(const ssvm::Query& phi, std::size_t t, double spread) {
    const ssvm::Table pairs = phi.pairs(t);
    const double* const unary = phi.unary.row(t + 1);
    for (std::size_t b = 0; b < states_; ++b) {
      highest_[b] = ssvm::forbidden;
      for (const double score : best(t, b)) highest_[b] = std::max(highest_[b], score);
    }
    const bool has_scheme = pairs.data != phi.theta.constant.data;
    const double hopeless = has_scheme ? ssvm::forbidden : std::ranges::max(highest_) - 3 * spread;
    double* const next = best(t + 1, 0).data();
    std::fill_n(next, states_ * states_, ssvm::forbidden);
    for (std::size_t b = 0; b < states_; ++b) {
      if (highest_[b] < hopeless || highest_[b] == ssvm::forbidden) continue;
      const std::span<double> from = best(t, b);
      // Which prefixes survive is unpredictable, so they are listed without a branch.
      std::size_t count = 0;
      for (std::uint32_t a = 0; a < states_; ++a) {
        sources_[count] = a;
        count += from[a] >= highest_[b] - spread ? 1 : 0;
      }
      max_plus::step({sources_.data(), count}, from.data(), triples_through(phi, b), states_, reached_.data());
      for (std::size_t c = 0; c < states_; ++c) next[c * states_ + b] = reached_[c] + pairs(b, c) + unary[c];
    }
  }

  void trace(const ssvm::Query& phi, ssvm::Output y) {
    const std::size_t last = phi.parts - 1;
    const std::size_t pair = place_of_best({best(last, 0).data(), states_ * states_});
    y[last] = static_cast<std::int32_t>(pair / states_);
    y[last - 1] = static_cast<std::int32_t>(pair % states_);
    for (std::size_t t = last - 1; t > 0; --t) {
      const ssvm::Table triples = triples_through(phi, y[t]);
      for (std::size_t a = 0; a < states_; ++a) reached_[a] = best(t, y[t])[a] + triples(a, y[t + 1]);
      y[t - 1] = place_of_best({reached_.data(), states_});
    }
  }

  std::size_t states_ = 0;
  std::vector<double> best_, highest_, reached_;
  std::vector<std::uint32_t> sources_;
};

struct SecondOrderViterbi {
  static constexpr ssvm::About about{.name = "second-order-viterbi",
                                     .help = "dynamic programming over pairs of labels",
                                     .structures = "second-order-chain"};

  static double effort(const ssvm::Shape& shape) {
    return static_cast<double>(shape.parts) * std::pow(shape.states, 3) / double{SSVM_LANES};
  }

  static void argmax(const ssvm::Query& phi, ssvm::Output y) {
    thread_local const auto trellis = std::make_unique<PairTrellis>();
    trellis->argmax(phi, y);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<SecondOrderViterbi>())
