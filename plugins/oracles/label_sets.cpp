// Exact search over label sets, for any loss that depends on how many labels are wrongly on and wrongly
// off. Independent labels need only sorting. With pairs, all 2^L scores are built at two additions each.
#include <bit>
#include <cmath>
#include <ssvm/plugin.hpp>

#include "log_sums.hpp"

namespace {

constexpr unsigned forms = SSVM_BY_MISTAKES | SSVM_BY_CONFUSION;
constexpr std::size_t most_paired_labels = 22;

/// Appends to `table` its own entries plus `on`, and adds `off` to the old ones.
void double_with(std::vector<double>& table, std::size_t size, double off, double on) {
  for (std::size_t set = 0; set < size; ++set) {
    table[size + set] = table[set] + on;
    table[set] += off;
  }
}

/// The score of every set, with label l as bit l of the index.
const std::vector<double>& all_scores(const ssvm::Potentials& phi) {
  if (phi.parts > most_paired_labels) throw std::runtime_error("there are too many labels to search with pairs");
  thread_local std::vector<double> scores;
  thread_local std::vector<double> added;
  thread_local std::vector<double> pairs;  // (later label, earlier label, later state, earlier state)
  pairs.assign(phi.parts * phi.parts * 4, 0);
  const auto pair = [&](std::size_t l, std::size_t k, std::size_t a, std::size_t b) -> double& {
    return pairs[((l * phi.parts + k) * 2 + a) * 2 + b];
  };
  for (std::size_t e = 0; e < phi.edge_count; ++e) {
    const auto [from, to] = phi.edge(e);
    for (const std::size_t a : {0, 1}) {
      for (const std::size_t b : {0, 1}) (from > to ? pair(from, to, a, b) : pair(to, from, b, a)) += phi.pair(e, a, b);
    }
  }
  scores.resize(std::size_t{1} << phi.parts);
  added.resize(scores.size() / 2);
  scores[0] = 0;
  for (std::size_t l = 0, size = 1; l < phi.parts; ++l, size *= 2) {
    for (const std::size_t state : {1, 0}) {
      added[0] = phi.unary(l, state);
      for (std::size_t k = 0; k < l; ++k)
        double_with(added, std::size_t{1} << k, pair(l, k, state, 0), pair(l, k, state, 1));
      std::transform(added.data(), added.data() + size, scores.data(), scores.data() + state * size, std::plus());
    }
  }
  return scores;
}

void write_set(std::size_t set, ssvm::Output y) {
  for (std::size_t l = 0; l < y.size(); ++l) y[l] = static_cast<std::int32_t>(set >> l & 1U);
}

struct LabelSets {
  static constexpr ssvm::About about{.name = "label-sets",
                                     .help = "any number of independent labels, or up to 22 with pairs",
                                     .structures = "label-set",
                                     .margin_forms = forms,
                                     .slack_forms = forms};

  static double effort(const ssvm::Shape& shape) {
    if (shape.edge_count == 0) return static_cast<double>(shape.parts);
    return shape.parts > most_paired_labels ? HUGE_VAL : std::ldexp(2, static_cast<int>(shape.parts));
  }

  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) {
    if (phi.edge_count > 0) {
      const std::vector<double>& scores = all_scores(phi);
      return write_set(std::ranges::max_element(scores) - scores.begin(), y);
    }
    for (std::size_t l = 0; l < phi.parts; ++l) y[l] = phi.unary(l, 1) > phi.unary(l, 0) ? 1 : 0;
  }

  static double marginals(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    if (phi.edge_count == 0) return independent_marginals(phi, p);
    const std::vector<double>& scores = all_scores(phi);
    const auto score_of = [&](std::size_t set) { return scores[set]; };
    std::vector<std::int32_t> y(phi.parts);
    divide_among(1, scores.size(), score_of, [&](std::size_t set, double probability) {
      write_set(set, y);
      add_output(y, probability, p);
    });
    return log_sum_of(scores.size(), score_of);
  }

  static void most_violated(const ssvm::Potentials& phi, const ssvm::Violation& violation, ssvm::Output y) {
    const ssvm::Table losses(violation.table);
    const auto value = [&](std::size_t extra, std::size_t missed, double score) {
      return violation(violation.form == SSVM_BY_MISTAKES ? losses(0, extra + missed) : losses(extra, missed), score);
    };
    if (phi.edge_count > 0) {
      search_all(phi, value, y);
    } else {
      search_sorted(phi, value, y);
    }
  }

  template <class Value>
  static void search_all(const ssvm::Potentials& phi, const Value& value, ssvm::Output y) {
    std::size_t truth = 0;
    for (std::size_t l = 0; l < phi.parts; ++l) truth |= static_cast<std::size_t>(phi.truth[l]) << l;
    // Sets of one confusion differ only in score. Looking bit counts up in two halves beats computing them.
    const std::size_t side = phi.parts + 1;
    const auto cell = [&](std::size_t set, std::size_t within) {
      return static_cast<std::uint32_t>(std::popcount(set & ~truth & within) * side +
                                        std::popcount(~set & truth & within));
    };
    const std::vector<double>& scores = all_scores(phi);
    const std::size_t low_count = std::min<std::size_t>(scores.size(), 128);
    std::array<std::uint32_t, 128> low_cells{};
    for (std::size_t low = 0; low < low_count; ++low) low_cells[low] = cell(low, low_count - 1);
    thread_local std::vector<std::pair<double, std::size_t>> best_of_cell;
    best_of_cell.assign(side * side, {ssvm::forbidden, 0});
    for (std::size_t high = 0; high < scores.size(); high += low_count) {
      auto* const cells = &best_of_cell[cell(high, ~(low_count - 1))];
      const double* const block = &scores[high];
      for (std::size_t low = 0; low < low_count; ++low) {
        if (block[low] > cells[low_cells[low]].first) cells[low_cells[low]] = {block[low], high + low};
      }
    }
    double best = -HUGE_VAL;
    for (std::size_t at = 0; at < best_of_cell.size(); ++at) {
      const auto [score, set] = best_of_cell[at];
      if (score == ssvm::forbidden || value(at / side, at % side, score) <= best) continue;
      best = value(at / side, at % side, score);
      write_set(set, y);
    }
  }

  /// For given numbers of mistakes of each kind, the best are the flips that gain the most score.
  template <class Value>
  static void search_sorted(const ssvm::Potentials& phi, const Value& value, ssvm::Output y) {
    thread_local std::array<std::vector<std::pair<double, std::size_t>>, 2> flips;  // by true state
    for (auto& list : flips) list.clear();
    for (std::size_t l = 0; l < phi.parts; ++l) {
      flips[phi.truth[l]].emplace_back(phi.unary(l, 1 - phi.truth[l]) - phi.unary(l, phi.truth[l]), l);
    }
    for (auto& list : flips) std::ranges::sort(list, std::greater());
    double best = 0;
    std::array<std::size_t, 2> best_counts{};
    double after_extras = phi.score(phi.truth);
    for (std::size_t extra = 0; extra <= flips[0].size(); ++extra) {
      double score = after_extras += extra > 0 ? flips[0][extra - 1].first : 0;
      for (std::size_t missed = 0; missed <= flips[1].size(); ++missed) {
        score += missed > 0 ? flips[1][missed - 1].first : 0;
        if (value(extra, missed, score) <= best) continue;
        best = value(extra, missed, score);
        best_counts = {extra, missed};
      }
    }
    std::ranges::copy(phi.truth, y.begin());
    for (const std::int32_t state : {0, 1}) {
      for (const auto& flip : std::span(flips[state]).first(best_counts[state])) y[flip.second] = 1 - state;
    }
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<LabelSets>())
