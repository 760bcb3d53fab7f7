// Rankings after Yue, Finley, Radlinski and Joachims (2007): Ψ is the mean, over relevant p and irrelevant
// n, of ±(xₚ − xₙ), with + where p is ranked above n.
//
// A document's state is the number of documents of the other kind above it, which fixes its coefficient
// in Ψ. A query that lacks either kind has no parts. The prediction is each document's score.
#include "relevance.hpp"

namespace {

using relevance::is_relevant;

class Query {
 public:
  explicit Query(const ssvm::Example& x) : x_(x), relevant_(relevance::relevant_count(x)) {}

  std::size_t relevant() const { return relevant_; }
  std::size_t irrelevant() const { return x_.lines - relevant_; }
  std::size_t others(std::size_t document) const { return is_relevant(x_, document) ? irrelevant() : relevant(); }

  double coefficient(std::size_t document, std::size_t above) const {
    return (static_cast<double>(others(document)) - 2 * static_cast<double>(above)) /
           static_cast<double>(relevant() * irrelevant());
  }

 private:
  const ssvm::Example& x_;
  std::size_t relevant_;
};

struct Ranking : relevance::Ranked {
  static constexpr ssvm::About about{.name = "ranking",
                                     .help = "an order of a query's documents, predicted by their scores",
                                     .usual_loss = "average-precision",
                                     .suits = SSVM_RANKINGS};

  static ssvm::Fitted fit(const ssvm::Options& /*options*/, std::span<const ssvm::Example> queries) {
    const auto is_one_line = [](const ssvm::Example& x) { return x.lines == 1; };
    const auto is_all_relevant = [](const ssvm::Example& x) {
      return std::ranges::all_of(std::span(x.targets, x.lines), [](double grade) { return grade > 0; });
    };
    if (std::ranges::all_of(queries, is_one_line))
      throw std::runtime_error("each query has one document: the qid that joins a query's lines is missing");
    if (std::ranges::all_of(queries, is_all_relevant))
      throw std::runtime_error("every grade counts as relevant, since all are above 0; give irrelevant documents 0");
    return {};
  }

  static ssvm::Layout layout() {
    return {.structure = "ranking",
            .input = {"unary", 1},
            .flags = SSVM_PREDICTS_SCORES,
            .metric_count = relevance::metrics.size(),
            .metrics = relevance::metrics.data()};
  }

  static ssvm::Shape shape(const ssvm::Example& x) {
    if (x.labels == nullptr) return {};
    const Query query(x);
    if (query.relevant() == 0 || query.irrelevant() == 0) return {};
    return {.parts = x.lines, .states = std::max(query.relevant(), query.irrelevant()) + 1};
  }

  static void truth(const ssvm::Case& task, ssvm::Output y) {
    const auto relevant = static_cast<std::int32_t>(Query(task.example).relevant());
    for (std::size_t document = 0; document < y.size(); ++document)
      y[document] = is_relevant(task.example, document) ? 0 : relevant;
  }

  static void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) {
    const Query query(task.example);
    for (std::size_t document = 0; document < y.size(); ++document)
      psi.input(document, 0, query.coefficient(document, y[document]));
  }

  static void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) {
    const Query query(phi.example);
    for (std::size_t document = 0; document < phi.parts; ++document) {
      for (std::size_t above = 0; above <= query.others(document); ++above) {
        phi.unary(document, above) = query.coefficient(document, above) * theta.input(document, 0);
      }
    }
  }

  /// The states come from an order if its documents can be laid down one after another.
  static bool allows(const ssvm::Case& task, ssvm::ConstOutput y) {
    std::array<std::vector<std::size_t>, 2> waiting;
    for (std::size_t document = 0; document < y.size(); ++document)
      waiting[is_relevant(task.example, document) ? 1 : 0].push_back(y[document]);
    for (auto& states : waiting) std::ranges::sort(states);
    std::array<std::size_t, 2> placed{};
    const auto is_next = [&](std::size_t kind) {
      return placed[kind] < waiting[kind].size() && waiting[kind][placed[kind]] == placed[1 - kind];
    };
    while (is_next(0) || is_next(1)) ++placed[is_next(0) ? 0 : 1];
    return placed[0] + placed[1] == y.size();
  }
};

}  // namespace

SSVM_EXPORT(ssvm::features<Ranking>())
