// A mask is a huge finite penalty, such as −1e20, in the place of −∞. Cuts and messages move score from one table to
// another, so a mask would round the ordinary scores away, and leave a wrong output with a false bound.
//
// Call an entry's distance below the top of its table its depth, and an output's depth the sum of its entries'. Once an
// output of depth d is known, no better one has a deeper entry. So all entries can be raised to the depth 2d, which
// keeps the best output, and any bound on the raised tables is a bound on the true ones.
#pragma once

#include <cmath>
#include <ssvm/plugin.hpp>
#include <vector>

/// Sums of many entries of this depth are still finite.
inline constexpr double most_depth = 1e280;

/// The largest absolute value of an entry that is not forbidden.
inline double largest_entry(const ssvm::Potentials& phi) {
  double largest = 0;
  const auto include = [&](const double* row) {
    for (const double entry : std::span(row, phi.states)) {
      if (std::abs(entry) > largest && entry != ssvm::forbidden) [[unlikely]]
        largest = std::abs(entry);
    }
  };
  for (std::size_t node = 0; node < phi.parts; ++node) include(phi.unary.row(node));
  for (std::size_t e = 0; e < phi.edge_count; ++e) {
    for (std::size_t a = 0; a < phi.states; ++a) include(phi.pairs(e).row(a));
  }
  return largest;
}

/// Whether y's nodes alone are that deep, which a few of them mostly show.
inline bool is_as_deep(const ssvm::Potentials& phi, ssvm::ConstOutput y, double depth) {
  for (std::size_t node = 0; node < phi.parts && depth > 0; ++node)
    depth -= std::ranges::max(std::span(phi.unary.row(node), phi.states)) - phi.unary(node, y[node]);
  return depth <= 0;
}

class Depths {
 public:
  explicit Depths(const ssvm::Potentials& phi) : phi_(phi) {
    tops_.reserve(phi.parts + phi.edge_count);
    for (std::size_t node = 0; node < phi.parts; ++node) measure(ssvm_table{phi.unary.row(node), 0}, 1);
    for (std::size_t e = 0; e < phi.edge_count; ++e) measure(phi.pairs(e), phi.states);
  }

  /// Of the entries that are not forbidden.
  double deepest() const { return deepest_; }
  /// The score that an output of depth 0 would have.
  double top() const { return top_; }

  double of(ssvm::ConstOutput y) const {
    double sum = 0;
    for (std::size_t node = 0; node < phi_.parts; ++node) sum += tops_[node] - phi_.unary(node, y[node]);
    for (std::size_t e = 0; e < phi_.edge_count; ++e)
      sum += tops_[phi_.parts + e] - phi_.pair(e, y[phi_.edge(e).from], y[phi_.edge(e).to]);
    return sum;
  }

  /// Potentials that are the negated depths, but no deeper than `limit`. They are valid until the next call.
  ssvm::Potentials raised_to(double limit) {
    const std::size_t stride = ssvm::padded(phi_.states);
    raised_.assign((phi_.parts + phi_.edge_count * phi_.states) * stride + SSVM_LANES, 0);
    double* next = raised_.data();
    const auto add_row = [&](const double* row, double top) {
      std::transform(row, row + phi_.states, next,
                     [&](double entry) { return entry == ssvm::forbidden ? entry : std::max(entry - top, -limit); });
      next += stride;
    };
    for (std::size_t node = 0; node < phi_.parts; ++node) add_row(phi_.unary.row(node), tops_[node]);
    double* const pairs = next;
    for (std::size_t e = 0; e < phi_.edge_count; ++e) {
      for (std::size_t a = 0; a < phi_.states; ++a) add_row(phi_.pairs(e).row(a), tops_[phi_.parts + e]);
    }
    return {{&phi_.example, phi_, nullptr}, {{raised_.data(), stride}, pairs, stride, phi_.states * stride}};
  }

 private:
  void measure(const ssvm::Table& table, std::size_t rows) {
    double top = ssvm::forbidden;
    double bottom = HUGE_VAL;
    for (std::size_t r = 0; r < rows; ++r) {
      for (const double entry : std::span(table.row(r), phi_.states)) {
        top = std::max(top, entry);
        bottom = std::min(bottom, entry == ssvm::forbidden ? bottom : entry);
      }
    }
    tops_.push_back(top);
    top_ += top;
    deepest_ = std::max(deepest_, top - bottom);
  }

  const ssvm::Potentials& phi_;
  std::vector<double> tops_, raised_;  // the tops of the nodes, and then of the edges
  double top_ = 0, deepest_ = 0;
};

/// An entry may be so many times as deep as the output found, without harm to its digits.
inline constexpr double harmless_ratio = 0x1p16;

/// Searches on ever shallower tables, given y and the gap from its score to a bound. Returns the final bound.
template <class Search>
double refine_past_masks(const ssvm::Potentials& phi, Depths& depths, ssvm::Output y, double gap,
                         const Search& search) {
  // A bound that is far above an output with a mask has been rounded at the size of that mask.
  constexpr double rounding_of_gap = 1e-9;
  double limit = std::min(depths.deepest(), most_depth);
  for (double depth = depths.of(y); depth > 0 && limit > harmless_ratio * depth;) {
    limit = 2 * depth;
    std::vector<std::int32_t> other(y.size());
    const double bound = search(depths.raised_to(limit), other);
    if (depths.of(other) < depth) std::ranges::copy(other, y.begin());
    depth = depths.of(y);
    gap = bound + depth;
  }
  const double score = phi.score(y);
  return gap <= 0 ? score : std::fmin(score + (1 + rounding_of_gap) * gap, std::max(depths.top(), score));
}

/// Calls search(potentials, y), which returns an upper bound, until no entry is far deeper than the output found.
/// Without masks that takes one call. Returns a bound on the true potentials.
template <class Search>
double search_past_masks(const ssvm::Potentials& phi, ssvm::Output y, const Search& search) {
  const double largest = largest_entry(phi);
  if (largest > most_depth) {
    Depths depths(phi);
    const double bound = search(depths.raised_to(most_depth), y);
    return refine_past_masks(phi, depths, y, bound + depths.of(y), search);
  }
  const double bound = search(phi, y);
  const double harmless = largest / harmless_ratio;
  if (std::abs(bound) >= harmless && is_as_deep(phi, y, harmless)) return bound;
  const double score = phi.score(y);
  if (!std::isfinite(score)) return bound;
  Depths depths(phi);
  return refine_past_masks(phi, depths, y, bound - score, search);
}
