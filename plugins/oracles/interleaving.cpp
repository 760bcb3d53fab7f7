// Exact search over rankings under average precision. The loss sees only the pattern of relevant and
// irrelevant documents, so a best ranking keeps each kind sorted by score, and is a path through the
// lattice of (relevant placed, irrelevant placed). Both the score and the loss add up along the path.
//
// Margin rescaling is one pass over the lattice. For slack rescaling, a few passes find the λ at which
// (max m + λΔ)²/4λ bounds the product Δ·m best; then only the paths that this bound allows are tried.
#include <tuple>

#include "../features/relevance.hpp"

namespace {

class Lattice {
 public:
  struct Sums {
    double score = 0, loss = 0;
  };

  explicit Lattice(const ssvm::Potentials& phi) : phi_(phi) {
    for (std::size_t document = 0; document < phi.parts; ++document) {
      sorted_[relevance::is_relevant(phi.example, document) ? relevant : irrelevant].push_back(document);
    }
    // State 0 holds a positive multiple of the document's score.
    for (auto& documents : sorted_)
      std::ranges::stable_sort(documents, std::greater(), [&](std::size_t d) { return phi.unary(d, 0); });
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
  static constexpr std::size_t irrelevant = 0, relevant = 1;

  double& onward(Point at) { return best_onward_[at[0] * (sorted_[1].size() + 1) + at[1]]; }

  Sums step(Point at, std::size_t kind) const {
    const auto rank = static_cast<double>(at[0] + at[1] + 1);
    const double loss =
        kind == relevant ? static_cast<double>(at[irrelevant]) / (rank * static_cast<double>(sorted_[relevant].size()))
                         : 0;
    return {phi_.unary(sorted_[kind][at[kind]], at[1 - kind]), loss};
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

  const ssvm::Potentials& phi_;
  std::array<std::vector<std::size_t>, 2> sorted_;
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
  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) { Lattice(phi).solve(0, y); }

  static void most_violated(const ssvm::Potentials& phi, const ssvm::Violation& violation, ssvm::Output y) {
    Lattice lattice(phi);
    if (violation.rescaling == SSVM_MARGIN) return void(lattice.solve(1, y));

    std::vector<std::int32_t> candidate(y.size());
    std::ranges::copy(phi.truth, y.begin());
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
      (lambda * path.loss < 1 + path.score - violation.truth_score ? low : high) = lambda;
    }
    lattice.for_each_path_above(needed, candidate, consider);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Interleaving>())
