// Rankings after Yue, Finley, Radlinski and Joachims (2007): Ψ is the mean, over relevant p and irrelevant
// n, of ±(xₚ − xₙ), with + where p is ranked above n.
//
// A document's state is the number of documents of the other kind above it, which fixes its coefficient
// in Ψ. A query that lacks either kind has no parts. With `pairs = grades`, Ψ and the outputs are those of graded.hpp.
// The prediction is each document's score. The oracles read that, since a table of potentials would be quadratic.
#include "graded.hpp"
#include "relevance.hpp"

namespace {

using relevance::is_relevant;
using relevance::Query;

constexpr std::array options{ssvm::Option{"pairs", SSVM_TEXT, "relevance",
                                          "what puts one document above another: a grade above 0, or any higher grade",
                                          "relevance grades"}};
constexpr std::array graded_metrics{relevance::metrics[1], relevance::metrics[0]};

/// The states come from an order if its documents can be laid down one after another.
bool is_order(const ssvm::Example& x, ssvm::ConstOutput y) {
  std::array<std::vector<std::size_t>, 2> waiting;
  for (std::size_t document = 0; document < y.size(); ++document)
    waiting[is_relevant(x, document) ? 1 : 0].push_back(y[document]);
  for (auto& states : waiting) std::ranges::sort(states);
  std::array<std::size_t, 2> placed{};
  const auto is_next = [&](std::size_t kind) {
    return placed[kind] < waiting[kind].size() && waiting[kind][placed[kind]] == placed[1 - kind];
  };
  while (is_next(0) || is_next(1)) ++placed[is_next(0) ? 0 : 1];
  return placed[0] + placed[1] == y.size();
}

struct Ranking : relevance::Ranked {
  static constexpr ssvm::About about{.name = "ranking",
                                     .help = "an order of a query's documents, predicted by their scores",
                                     .options = options,
                                     .usual_loss = "average-precision",
                                     .suits = SSVM_RANKINGS};

  static ssvm::Fitted fit(const ssvm::Options& given, std::span<const ssvm::Example> queries) {
    const auto is_one_line = [](const ssvm::Example& x) { return x.lines == 1; };
    const auto is_all_relevant = [](const ssvm::Example& x) {
      return std::ranges::all_of(std::span(x.targets, x.lines), [](double grade) { return grade > 0; });
    };
    if (std::ranges::all_of(queries, is_one_line))
      throw std::runtime_error("each query has one document: the qid that joins a query's lines is missing");
    if (given.text("pairs") == "relevance" && std::ranges::all_of(queries, is_all_relevant)) {
      throw std::runtime_error(
          "every grade counts as relevant, since all are above 0; give irrelevant documents 0, or set loss.name = "
          "swapped-pairs");
    }
    return {};
  }

  explicit Ranking(const ssvm::Setup& setup) : is_graded(setup.options.text("pairs") == "grades") {}

  ssvm::Layout layout() const {
    return {.structure = is_graded ? "graded-ranking" : "ranking",
            .input = {"unary", 1},
            .flags = SSVM_PREDICTS_SCORES | SSVM_NO_POTENTIALS,
            .metric_count = relevance::metrics.size(),
            .metrics = is_graded ? graded_metrics.data() : relevance::metrics.data()};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    if (x.labels == nullptr) return {};
    const Query query(x);
    if (is_graded) {
      const auto [least, most] = std::ranges::minmax(std::span(x.targets, x.lines));
      return least < most ? ssvm::Shape{.parts = 2 * x.lines, .states = x.lines + 1} : ssvm::Shape{};
    }
    if (query.relevant() == 0 || query.irrelevant() == 0) return {};
    return {.parts = x.lines, .states = std::max(query.relevant(), query.irrelevant()) + 1};
  }

  void truth(const ssvm::Case& task, ssvm::Output y) const {
    if (is_graded) return void(std::ranges::fill(y, 0));
    const auto relevant = static_cast<std::int32_t>(Query(task.example).relevant());
    for (std::size_t document = 0; document < y.size(); ++document)
      y[document] = is_relevant(task.example, document) ? 0 : relevant;
  }

  /// For grades, Ψ is taken from that of the truth, which no constraint sees.
  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    const Query query(task.example);
    const std::vector<double> swaps = is_graded ? graded::Swaps(task.example, y).by_document : std::vector<double>();
    for (std::size_t document = 0; document < task.example.lines; ++document)
      psi.input(document, 0, is_graded ? swaps[document] : query.coefficient(document, y[document]));
  }

  bool allows(const ssvm::Case& task, ssvm::ConstOutput y) const { return is_graded || is_order(task.example, y); }

  void measure(const ssvm::Case& task, const ssvm::Scores& theta, ssvm::ConstOutput y, ssvm::Ratio* ratios) const {
    Ranked::measure(task, theta, y, ratios);
    if (is_graded) std::swap(ratios[0], ratios[1]);
  }

  bool is_graded;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Ranking>())
