// Exact search over rankings under average precision. The loss sees only the pattern of relevant and
// irrelevant documents, so a best ranking keeps each kind sorted by score, and is a path through the
// lattice of (relevant placed, irrelevant placed). Both the score and the loss add up along the path.
//
// Under margin rescaling each irrelevant document finds its best place alone (Yue et al., 2007), and since those places
// keep their order, divide and conquer finds them all in O(n log n), with no lattice. For slack rescaling, a few passes
// find the λ at which (max m + λΔ)²/4λ bounds the product Δ·m best; then only the paths that this bound allows are
// tried.
#include <numeric>
#include <tuple>
#include <utility>

#include "../features/relevance.hpp"

namespace {

constexpr std::size_t irrelevant = 0, relevant = 1;
using Sorted = std::array<std::vector<std::size_t>, 2>;

/// Each kind of document, by falling score.
Sorted sorted_documents(const ssvm::Query& query) {
  Sorted sorted;
  for (std::size_t document = 0; document < query.parts; ++document)
    sorted[relevance::is_relevant(query.example, document) ? relevant : irrelevant].push_back(document);
  for (auto& documents : sorted)
    std::ranges::stable_sort(documents, std::greater(), [&](std::size_t d) { return query.theta.input(d, 0); });
  return sorted;
}

/// The ranking of the highest score + λΔ.
class Merge {
 public:
  Merge(const ssvm::Query& query, double lambda, ssvm::Output y)
      : scores_(query.theta.input), sorted_(sorted_documents(query)), lambda_(lambda), y_(y) {
    place({0, sorted_[irrelevant].size()}, {0, sorted_[relevant].size()});
    for (std::size_t i = 0, above = 0; i < sorted_[relevant].size(); ++i) {
      while (above < sorted_[irrelevant].size() && std::cmp_less_equal(y[sorted_[irrelevant][above]], i)) ++above;
      y[sorted_[relevant][i]] = static_cast<std::int32_t>(above);
    }
  }

 private:
  using Range = std::pair<std::size_t, std::size_t>;

  /// What is gained as the j-th irrelevant document passes the i-th relevant one, times the number of relevant ones.
  double gain(std::size_t j, std::size_t i) const {
    const auto passed = static_cast<double>(i + 1);
    const auto rank = static_cast<double>(i + j + 1);
    const double lead = scores_(sorted_[irrelevant][j], 0) - scores_(sorted_[relevant][i], 0);
    return lambda_ * passed / (rank * (rank + 1)) + 2 * lead / static_cast<double>(sorted_[irrelevant].size());
  }

  /// Each of these irrelevant documents has from `places.first` to `places.second` relevant ones above it.
  void place(Range documents, Range places) {
    if (documents.first == documents.second) return;
    const std::size_t middle = std::midpoint(documents.first, documents.second - 1);
    std::size_t best = places.second;
    double highest = 0;
    double sum = 0;
    for (std::size_t i = places.second; i-- > places.first;) {
      sum += gain(middle, i);
      if (sum > highest) best = i;
      highest = std::max(highest, sum);
    }
    y_[sorted_[irrelevant][middle]] = static_cast<std::int32_t>(best);
    place({documents.first, middle}, {places.first, best});
    place({middle + 1, documents.second}, {best, places.second});
  }

  ssvm::Table scores_;
  Sorted sorted_;
  double lambda_;
  ssvm::Output y_;
};

class Lattice {
 public:
  struct Sums {
    double score = 0, loss = 0;
  };

  explicit Lattice(const ssvm::Query& query)
      : kinds_(query.example), scores_(query.theta.input), sorted_(sorted_documents(query)) {
    best_onward_.resize((sorted_[0].size() + 1) * (sorted_[1].size() + 1));
  }

  /// The path of the highest score + λΔ.
  Sums solve(double lambda, ssvm::Output y) {
    lambda_ = lambda;
    const Point end{sorted_[0].size(), sorted_[1].size()};
    for (std::size_t i = end[0] + 1; i-- > 0;) {
      for (std::size_t j = end[1] + 1; j-- > 0;)
        onward({i, j}) = Point{i, j} == end ? 0 : std::max(via({i, j}, 0), via({i, j}, 1));
    }
    Sums sums;
    for (Point at{}; at != end;) {
      const std::size_t kind = at[0] == end[0] || (at[1] < end[1] && via(at, 1) > via(at, 0)) ? 1 : 0;
      sums = take(at, kind, sums, y);
    }
    return sums;
  }

  /// Calls visit(sums) with y set, for each path whose score + λΔ is above `needed`, which it may raise.
  template <class Visit>
  void for_each_path_above(const double& needed, ssvm::Output y, const Visit& visit) {
    std::vector<std::tuple<Point, std::size_t, Sums>> pending{{Point{}, 0, Sums{}}, {Point{}, 1, Sums{}}};
    while (!pending.empty()) {
      auto [at, kind, sums] = pending.back();
      pending.pop_back();
      if (!(sums.score + lambda_ * sums.loss + via(at, kind) > needed)) continue;
      sums = take(at, kind, sums, y);
      if (at[0] + at[1] == y.size()) visit(sums);
      for (const std::size_t next : {0, 1}) pending.emplace_back(at, next, sums);
    }
  }

 private:
  using Point = std::array<std::size_t, 2>;

  double& onward(Point at) { return best_onward_[at[0] * (sorted_[1].size() + 1) + at[1]]; }

  Sums step(Point at, std::size_t kind) const {
    const auto rank = static_cast<double>(at[0] + at[1] + 1);
    const double loss =
        kind == relevant ? static_cast<double>(at[irrelevant]) / (rank * static_cast<double>(sorted_[relevant].size()))
                         : 0;
    const std::size_t document = sorted_[kind][at[kind]];
    return {kinds_.coefficient(document, at[1 - kind]) * scores_(document, 0), loss};
  }

  /// The best that is still to come if a document of this kind is placed next.
  double via(Point at, std::size_t kind) {
    if (at[kind] == sorted_[kind].size()) return ssvm::forbidden;
    const Sums added = step(at, kind);
    ++at[kind];
    return added.score + lambda_ * added.loss + onward(at);
  }

  Sums take(Point& at, std::size_t kind, Sums sums, ssvm::Output y) const {
    const Sums added = step(at, kind);
    y[sorted_[kind][at[kind]++]] = static_cast<std::int32_t>(at[1 - kind]);
    return {sums.score + added.score, sums.loss + added.loss};
  }

  relevance::Query kinds_;
  ssvm::Table scores_;
  Sorted sorted_;
  std::vector<double> best_onward_;
  double lambda_ = 0;
};

struct Interleaving {
  static constexpr ssvm::About about{
      .name = "interleaving",
      .help = "merges the relevant and the irrelevant documents in the worst way for average precision",
      .structures = "ranking",
      .margin_forms = SSVM_ANY_LOSS,
      .slack_forms = SSVM_ANY_LOSS,
      .only_loss = "average-precision"};

  static double effort(const ssvm::Shape& shape) { return static_cast<double>(shape.parts * shape.states); }
  static void argmax(const ssvm::Query& query, ssvm::Output y) { Merge(query, 0, y); }

  static void most_violated(const ssvm::Query& query, const ssvm::Violation& violation, ssvm::Output y) {
    if (violation.rescaling == SSVM_MARGIN) return void(Merge(query, 1, y));

    Lattice lattice(query);
    std::vector<std::int32_t> candidate(y.size());
    std::ranges::copy(query.truth, y.begin());
    double best = std::max(violation.floor, 0.0);
    double lambda = 1;
    double needed = 0;  // what score + λΔ must pass for the product to pass `best`
    const auto consider = [&](const Lattice::Sums& path) {
      if (const double value = violation(path.loss, path.score); value > best) {
        best = value;
        std::ranges::copy(candidate, y.begin());
      }
      needed = violation.truth_score - 1 + 2 * std::sqrt(lambda * best) + 1e-12 * (1 + lambda + std::abs(path.score));
    };
    // The bound falls as λ grows for as long as λΔ < m. Bisect, on a logarithmic scale.
    for (double low = 1e-9, high = 1e9;; lambda = std::sqrt(low * high)) {
      const Lattice::Sums path = lattice.solve(lambda, candidate);
      consider(path);
      if (path.score + lambda * path.loss <= needed) return;
      if (high < low * 1.000001) break;
      if (lambda * path.loss < 1 + path.score - violation.truth_score) {
        low = lambda;
      } else {
        high = lambda;
      }
    }
    lattice.for_each_path_above(needed, candidate, consider);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Interleaving>())
