// Exact search on chains: Viterbi for the argmax, and a dynamic programme over (position, label,
// mistakes) for either rescaling of any loss that is a function of the number of mistakes.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <ssvm/plugin.hpp>
#include <tuple>
#include <utility>

#include "forward_backward.hpp"
#include "max_plus.hpp"

namespace {

/// One thread's buffers, and the searches that use them.
class Trellis {
 public:
  void argmax(const ssvm::Potentials& phi, const ssvm::Table& unary, ssvm::Output y) {
    const ssvm::Table best = table(prefixes_, phi.parts, phi.states);
    max_plus::forward(phi, unary, best);
    // Finding each predecessor again costs one column, where keeping them all would cost the table.
    y.back() = best_state(phi.states, [&](std::size_t a) { return best(phi.parts - 1, a); });
    complete(phi, phi.parts - 1, y);
  }

  /// Each further output leaves an earlier one at some position, keeps what follows that, and takes the best way there.
  std::size_t best_outputs(const ssvm::Potentials& phi, ssvm::Output all) {
    struct Detour {
      std::size_t from, position;
      std::int32_t state;
    };
    const ssvm::Table best = table(prefixes_, phi.parts, phi.states);
    max_plus::forward(phi, phi.unary, best);
    const std::size_t wanted = all.size() / phi.parts;
    std::multimap<double, Detour, std::greater<>> detours;
    const auto offer = [&](double score, Detour detour) {
      if (score <= (detours.size() < wanted ? ssvm::forbidden : detours.rbegin()->first)) return;
      detours.emplace(score, detour);
      if (detours.size() > wanted) detours.erase(std::prev(detours.end()));
    };
    for (std::int32_t a = 0; std::cmp_less(a, phi.states); ++a) offer(best(phi.parts - 1, a), {0, phi.parts - 1, a});
    std::size_t found = 0;
    for (; found < wanted && !detours.empty(); ++found) {
      const auto [score, detour] = *detours.begin();
      detours.erase(detours.begin());
      const ssvm::Output y = all.subspan(found * phi.parts, phi.parts);
      if (found > 0) std::ranges::copy(all.subspan(detour.from * phi.parts, phi.parts), y.begin());
      y[detour.position] = detour.state;
      complete(phi, detour.position, y);
      for (std::size_t t = 0; t < detour.position; ++t) {
        const auto via = [&](std::int32_t a) { return best(t, a) + phi.pair(t, a, y[t + 1]); };
        for (std::int32_t a = 0; std::cmp_less(a, phi.states); ++a) {
          if (a != y[t]) offer(score - (via(y[t]) - via(a)), {found, t, a});
        }
      }
    }
    return found;
  }

  /// The best prefix plus the best suffix.
  void max_marginals(const ssvm::Potentials& phi, const ssvm::Table& scores) {
    const ssvm::Table best = table(prefixes_, phi.parts, phi.states);
    max_plus::forward(phi, phi.unary, best);
    std::vector<double> after(phi.states);
    std::vector<double> from(phi.states);
    for (std::size_t t = phi.parts; t-- > 0;) {
      for (std::size_t a = 0; a < phi.states; ++a) {
        scores(t, a) = best(t, a) + after[a];
        from[a] = phi.unary(t, a) + after[a];
      }
      if (t == 0) break;
      for (std::size_t a = 0; a < phi.states; ++a) {
        const double* const pairs = phi.pairs(t - 1).row(a);
        after[a] = ssvm::forbidden;
        for (std::size_t b = 0; b < phi.states; ++b) after[a] = std::max(after[a], pairs[b] + from[b]);
      }
    }
  }

  /// The argmax after adding `cost` for each mistake.
  void argmax_with_cost(const ssvm::Potentials& phi, double cost, ssvm::Output y) {
    const ssvm::Table unary = table(costed_, phi.parts, phi.states);
    for (std::size_t t = 0; t < phi.parts; ++t) {
      std::copy_n(phi.unary.row(t), phi.states, unary.row(t));
      unary(t, phi.truth[t]) -= cost;
    }
    argmax(phi, unary, y);
  }

  /// Grows suffixes from the right, keeping the best for each first label and count of mistakes. The
  /// best prefix for each label is known from Viterbi, so most suffixes are seen at once to be hopeless.
  void most_violated(const ssvm::Potentials& phi, const ssvm::Violation& violation, ssvm::Output y) {
    argmax(phi, phi.unary, y);
    const std::span<const double> loss(violation.table.data, phi.parts + 1);
    double best = violation(loss[phi.mistakes(y)], phi.score(y));
    set_needed_scores(violation, loss, std::max(best, violation.floor));

    suffixes_.clear();
    ends_.assign(phi.parts + 1, 0);
    reached_.assign(ssvm::padded(phi.states), 0);
    from_.resize(phi.states);
    survivors_.resize(phi.states);
    for (std::size_t t = phi.parts; t-- > 0; ends_[t] = suffixes_.size()) {
      best_of_state_.assign(phi.states, ssvm::forbidden);
      if (t + 1 == phi.parts) {
        keep_promising(phi, t, 0);
      } else {
        extend(phi, t);
      }
    }
    const Suffix* winner = nullptr;
    for (const Suffix& whole : starting_at(0)) {
      const double value = violation(loss[whole.mistakes], whole.score);
      if (value > best) std::tie(best, winner) = std::pair(value, &whole);
    }
    if (winner != nullptr) trace(phi, *winner, y);
  }

 private:
  struct Suffix {
    std::uint32_t state, mistakes;
    double score;
  };

  static ssvm::Table table(std::vector<double>& buffer, std::size_t rows, std::size_t columns) {
    const std::size_t stride = std::max<std::size_t>(ssvm::padded(columns), SSVM_LANES);
    buffer.resize(std::max(buffer.size(), rows * stride));
    return ssvm_table{buffer.data(), stride};
  }

  template <class Value>
  static std::int32_t best_state(std::size_t states, const Value& value_of) {
    std::size_t best = 0;
    double highest = value_of(0);
    for (std::size_t state = 1; state < states; ++state) {
      const double value = value_of(state);
      best = value > highest ? state : best;
      highest = std::max(highest, value);
    }
    return static_cast<std::int32_t>(best);
  }

  /// Fills in the best prefix for the state at position `end`.
  void complete(const ssvm::Potentials& phi, std::size_t end, ssvm::Output y) {
    const ssvm::Table best = table(prefixes_, phi.parts, phi.states);
    for (std::size_t t = end; t-- > 0;) {
      const ssvm::Table pairs = phi.pairs(t);
      y[t] = best_state(phi.states, [&](std::size_t a) { return best(t, a) + pairs(a, y[t + 1]); });
    }
  }

  std::span<const Suffix> starting_at(std::size_t t) const {
    return {suffixes_.data() + ends_[t + 1], suffixes_.data() + ends_[t]};
  }

  /// needed_[c]: an output with at most c mistakes must score above this to be violated by more than `best`.
  void set_needed_scores(const ssvm::Violation& violation, std::span<const double> loss, double best) {
    needed_.clear();
    for (const double delta : loss) {
      const double lead = violation.rescaling == SSVM_MARGIN ? best - delta : delta > 0 ? best / delta - 1 : HUGE_VAL;
      needed_.push_back(std::min(violation.truth_score + lead, needed_.empty() ? HUGE_VAL : needed_.back()));
    }
    // Then a suffix is useless beside one of the same first label with more mistakes and no lower score.
    more_is_worse_ = std::ranges::is_sorted(loss) && (violation.rescaling == SSVM_MARGIN || best >= 0);
  }

  /// Puts position t in front of the suffixes from t + 1, one count of mistakes at a time, highest first.
  void extend(const ssvm::Potentials& phi, std::size_t t) {
    if (t + 2 == phi.parts || phi.pairs(t).data != phi.pairs(t + 1).data) is_transposed_.assign(phi.states, 0);
    const ssvm::Table pairs = phi.pairs(t);
    const ssvm::Table transposed = table(transposed_, phi.states, phi.states);
    for (std::size_t i = ends_[t + 2]; i < ends_[t + 1];) {
      const std::uint32_t mistakes = suffixes_[i].mistakes;
      for (sources_.clear(); i < ends_[t + 1] && suffixes_[i].mistakes == mistakes; ++i) {
        const std::uint32_t b = sources_.emplace_back(suffixes_[i].state);
        from_[b] = suffixes_[i].score;
        if (std::exchange(is_transposed_[b], 1) != 0) continue;
        for (std::size_t a = 0; a < phi.states; ++a) transposed(b, a) = pairs(a, b);
      }
      max_plus::step(sources_, from_.data(), transposed, phi.states, reached_.data());
      keep_promising(phi, t, mistakes);
    }
  }

  void keep_promising(const ssvm::Potentials& phi, std::size_t t, std::uint32_t later_mistakes) {
    const double* const prefix = table(prefixes_, phi.parts, phi.states).row(t);
    const auto is_promising = [&](std::uint32_t state, double needed) {
      return reached_[state] > std::max(best_of_state_[state], needed - prefix[state]);
    };
    const auto keep = [&](std::uint32_t state, std::uint32_t mistakes) {
      if (more_is_worse_) best_of_state_[state] = reached_[state];
      suffixes_.push_back({state, mistakes, reached_[state] + phi.unary(t, state)});
    };
    const auto truth = static_cast<std::uint32_t>(phi.truth[t]);
    const double needed = needed_[later_mistakes + 1 + t];
    // Which states survive is unpredictable, so they are listed without a branch.
    std::size_t count = 0;
    for (std::uint32_t state = 0; state < phi.states; ++state) {
      survivors_[count] = state;
      count += static_cast<std::size_t>(is_promising(state, needed)) & static_cast<std::size_t>(state != truth);
    }
    for (const std::uint32_t state : std::span(survivors_).first(count)) keep(state, later_mistakes + 1);
    if (is_promising(truth, needed_[later_mistakes + t])) keep(truth, later_mistakes);
  }

  void trace(const ssvm::Potentials& phi, Suffix suffix, ssvm::Output y) const {
    for (std::size_t t = 0;; ++t) {
      y[t] = static_cast<std::int32_t>(suffix.state);
      if (t + 1 == phi.parts) return;
      const std::uint32_t mistakes = suffix.mistakes - (y[t] != phi.truth[t] ? 1 : 0);
      suffix = std::ranges::max(starting_at(t + 1), {}, [&](const Suffix& next) {
        return next.mistakes == mistakes ? next.score + phi.pair(t, y[t], next.state) : ssvm::forbidden;
      });
    }
  }

  std::vector<double> prefixes_, costed_, transposed_, needed_, from_, reached_, best_of_state_;
  std::vector<Suffix> suffixes_;
  std::vector<std::size_t> ends_;  // the suffixes from t end at ends_[t], and start where those from t + 1 end
  std::vector<std::uint32_t> sources_, survivors_;
  std::vector<char> is_transposed_;
  bool more_is_worse_ = false;
};

struct Viterbi {
  static constexpr ssvm::About about{.name = "viterbi",
                                     .help = "dynamic programming along a chain",
                                     .structures = "chain",
                                     .margin_forms = SSVM_BY_MISTAKES,
                                     .slack_forms = SSVM_BY_MISTAKES};

  static double effort(const ssvm::Shape& shape) {
    return static_cast<double>(shape.parts * shape.states * shape.states) / double{SSVM_LANES};
  }

  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) { trellis().argmax(phi, phi.unary, y); }

  static void most_violated(const ssvm::Potentials& phi, const ssvm::Violation& violation, ssvm::Output y) {
    const double* const loss = violation.table.data;
    const auto is_on_line = [&](std::size_t count) {
      return std::abs(loss[count] - static_cast<double>(count) * loss[1]) <= 1e-15 * loss[count];
    };
    std::size_t count = 0;
    while (count <= phi.parts && is_on_line(count)) ++count;
    if (violation.rescaling == SSVM_MARGIN && count > phi.parts) {
      trellis().argmax_with_cost(phi, loss[1], y);
    } else {
      trellis().most_violated(phi, violation, y);
    }
  }

  static std::size_t best_outputs(const ssvm::Potentials& phi, ssvm::Output all) {
    return trellis().best_outputs(phi, all);
  }
  static void max_marginals(const ssvm::Potentials& phi, const ssvm::Table& scores) {
    trellis().max_marginals(phi, scores);
  }

  static double marginals(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    return chain_sums::sum_over_outputs(phi, p);
  }

  static Trellis& trellis() {
    // On the heap, or the compiler looks up the thread's storage at every use of a member.
    thread_local const auto buffers = std::make_unique<Trellis>();
    return *buffers;
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Viterbi>())
